// The stream says only that something has changed, and says so on connecting too.
// The page then fetches itself, so a dropped stream misses nothing.
;(() => {
  // Not while a form is on its way: what it does may end the session or the page, and its own answer must lead on.
  let deferred
  function refresh() {
    clearTimeout(deferred)
    if (document.querySelector("form[aria-busy]")) deferred = setTimeout(refresh, 250)
    else htmx.trigger("#refresh", "refresh")
  }
  const offline = document.getElementById("offline")
  let stream, retry, failures = 0

  // Text that is being written comes whole each time. A redraw may hold less of it, so it is put back after one.
  const thread = document.querySelector("[data-drafts]")?.dataset.drafts
  let draft
  function showDraft() {
    const place = document.querySelector("[data-draft]")
    if (place && draft && !draft.over) Idiomorph.morph(place, draft.html, { morphStyle: "innerHTML" })
  }
  document.addEventListener("htmx:oobAfterSwap", showDraft)

  function listen() {
    stream?.close()
    clearTimeout(retry)
    // A browser has six connections for a host, so a tab out of sight gives its own up.
    if (document.hidden || !document.body.classList.contains("app")) return
    draft = null
    const watch = document.querySelector("[data-watch]")?.dataset.watch
    stream = new EventSource(thread ? `/live?drafts=${thread}` : watch ? `/live?watch=${watch}` : "/live")
    stream.addEventListener("draft", ({ data }) => (draft = JSON.parse(data)).over ? refresh() : showDraft())
    stream.addEventListener("change", refresh)
    stream.onopen = () => { failures = 0; offline.hidden = true }
    stream.onerror = () => {
      stream.close()
      offline.hidden = ++failures < 3
      if (failures > 1) refresh() // which leads to the sign-in page if the session is over
      retry = setTimeout(listen, Math.min(250 * 2 ** failures, 15000))
    }
  }
  document.addEventListener("visibilitychange", listen)
  addEventListener("online", listen)
  addEventListener("pagehide", () => stream?.close())
  addEventListener("pageshow", listen)

  document.getElementById("refresh").addEventListener("htmx:afterRequest", ({ detail }) => {
    if (!detail.xhr.status || detail.xhr.status >= 429) setTimeout(refresh, 3000)
    // What is watched has been deleted or closed. Text that is being typed is not taken away.
    const typing = [...document.querySelectorAll("textarea")].some((field) => field.value !== field.defaultValue)
    if (detail.xhr.status === 404 && document.querySelector("[data-watch]") && !typing) location.reload()
  })
  setInterval(() => document.hidden || !document.querySelector("[data-poll]") || refresh(), 1000)

  // A redraw leaves alone what the viewer has opened, typed or been told.
  const callbacks = Idiomorph.defaults.callbacks
  callbacks.beforeAttributeUpdated = (name) => name !== "open"
  callbacks.beforeNodeMorphed = (old) => !old.matches?.("input:not([type=hidden]), textarea, select, .problem")
})()
