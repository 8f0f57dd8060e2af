;(() => {
  const problem = (form, text) => { form.querySelector(".problem").textContent = text }

  // A page that answers a form takes an address that can be fetched, so Reload and Back never send the form again.
  const posted = document.getElementById("posted")
  if (posted) history.replaceState(null, "", posted.dataset.address)

  // A refusal must not stay folded away with its form.
  for (const refusal of document.querySelectorAll("details .problem:not(:empty)")) {
    refusal.closest("details").open = true
    refusal.focus()
  }

  // The second click of a double click may land on the next page, and on another button.
  document.addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest("button")?.form) event.preventDefault()
  }, true)

  // A form is held while it is on its way, but not for good: a download or a stopped request brings no new page.
  const held = new Set(), longestHold = 8000
  const release = (form) => { held.delete(form); form.ariaBusy = null }
  addEventListener("pageshow", ({ persisted }) => persisted && held.forEach(release))

  // While capturing, to come before htmx.
  document.addEventListener("submit", (event) => {
    const form = event.target, question = form.dataset.confirm
    if (held.has(form) || question && !confirm(question)) {
      event.preventDefault()
      event.stopPropagation()
    } else if (form.method === "post" && !form.matches("[data-quiet], [data-stay]")) {
      held.add(form)
      form.ariaBusy = "true"
      setTimeout(release, longestHold, form)
    }
  }, true)

  // A quiet form empties as it is sent, so that typing can go on, and gets its text back if that fails.
  const sent = new WeakMap()
  document.addEventListener("htmx:beforeSend", ({ target: form, detail }) => {
    if (!form.matches("[data-quiet]")) return
    sent.set(detail.xhr, [...form.querySelectorAll("textarea, input[type=text]")].map((field) => [field, field.value]))
    form.reset()
    problem(form, "")
  })
  document.addEventListener("htmx:afterRequest", ({ target: form, detail: { xhr, successful } }) => {
    if (!sent.has(xhr) || successful) return
    for (const [field, text] of sent.get(xhr)) field.value = [text, field.value].filter(Boolean).join(" ")
    const explained = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain")
    problem(form, explained ? xhr.responseText : "That was not sent. Check your connection, and try again.")
  })

  document.addEventListener("keydown", (event) => {
    const field = event.target
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || !field.matches("textarea[data-enter-sends]")) return
    event.preventDefault()
    field.form.requestSubmit()
  })

  document.addEventListener("click", async (event) => {
    const button = event.target.closest("[data-copy]")
    if (!button) return
    const text = button.previousElementSibling
    getSelection().selectAllChildren(text)
    // There is no clipboard object without HTTPS.
    const copied = await (navigator.clipboard?.writeText(text.textContent).then(() => true, () => false) ?? document.execCommand("copy"))
    button.firstChild.data = copied ? "Copied" : "Selected"
    setTimeout(() => { button.firstChild.data = "Copy" }, 2000)
  })
})()
