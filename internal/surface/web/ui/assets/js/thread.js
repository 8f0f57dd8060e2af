// A thread follows its newest message, unless its reader has scrolled away from it.
;(() => {
  const thread = document.querySelector("[data-follows]")
  if (!thread) return
  const toNewest = document.querySelector("[data-to-newest]")
  const ids = () => [...thread.querySelectorAll("[data-message]")].map((message) => message.dataset.message)
  let following = true, newest = ids().at(-1), top = 0

  function follow() {
    following = true
    toNewest.hidden = true
    thread.scrollTop = thread.scrollHeight
    top = thread.scrollTop
  }
  // Only going up counts as leaving, since the thread also grows and shrinks by itself.
  function look() {
    if (thread.scrollHeight - thread.scrollTop - thread.clientHeight < 40) {
      following = toNewest.hidden = true
    } else if (thread.scrollTop < top) {
      following = false
    }
    top = thread.scrollTop
  }

  thread.addEventListener("scroll", look)
  document.addEventListener("htmx:beforeSwap", look)
  new ResizeObserver(() => following && follow()).observe(thread)
  new MutationObserver(() => {
    const before = newest
    newest = ids().at(-1)
    if (following) follow()
    else if (newest !== before) toNewest.hidden = false
  }).observe(thread, { childList: true, characterData: true, subtree: true })

  toNewest.addEventListener("click", () => { follow(); thread.focus() })
  document.addEventListener("htmx:configRequest", ({ target, detail }) => {
    if (target.matches(".composer")) follow()
    else if (target.id === "refresh" && !following) detail.parameters.keep = ids()[0]
  })
  follow()
  // On a phone, that would put the keyboard over the messages.
  if (matchMedia("(pointer: fine)").matches) document.querySelector(".composer textarea")?.focus()
})()
