// A document's forms are sent from here, so that no refusal and no dropped connection takes the page, and its text, away.
// On the document's own page, links and answers that lead back to it only redraw it.
;(() => {
  const outline = document.getElementById("doc-outline"), wide = matchMedia("(min-width: 1120px)")
  if (outline) {
    outline.open = wide.matches
    wide.addEventListener("change", () => { outline.open = wide.matches })
  }

  const refresher = document.getElementById("refresh"), live = document.getElementById("document")
  const unsaved = () => [...document.querySelectorAll(".doc-editor :is(textarea, input[type=text])")]
    .some((field) => field.value !== field.defaultValue)
  let leaving = false
  addEventListener("beforeunload", (event) => leaving || !unsaved() || event.preventDefault())
  addEventListener("pageshow", () => { leaving = false })

  // Not read from the address bar: Back can change that without leaving the page, and an open editor must stay.
  let shown = refresher.getAttribute("hx-get"), arrive
  function redraw(then) {
    arrive = then
    htmx.trigger(refresher, "refresh")
  }
  if (live) {
    const arrivals = new WeakMap()
    refresher.addEventListener("htmx:configRequest", ({ detail }) => { detail.path = shown })
    refresher.addEventListener("htmx:beforeSend", ({ detail }) => arrivals.set(detail.xhr, arrive))
    refresher.addEventListener("htmx:afterRequest", ({ detail }) => {
      if (!arrive || !detail.successful || arrivals.get(detail.xhr) !== arrive) return
      arrive()
      arrive = null
    })
    refresher.addEventListener("htmx:beforeOnLoad", (event) => {
      if (event.detail.xhr.status === 401 && unsaved()) event.preventDefault() // or it would lead to the sign-in page
    })
    addEventListener("load", () => {
      if (location.hash === "#editor") focus("editor")
      // Most sections are as they were but for the version in a link, and comparing is far quicker than morphing.
      const callbacks = Idiomorph.defaults.callbacks, otherwise = callbacks.beforeNodeMorphed
      callbacks.beforeNodeMorphed = (old, fresh) => {
        if (old.id === "doc-outline") return !old.lastElementChild.isEqualNode(fresh.lastElementChild) || old.hidden !== fresh.hidden
        if (old.className !== "doc-section") return otherwise(old, fresh)
        const address = fresh.querySelector("[data-edit]")?.getAttribute("href")
        if (address) old.querySelector("[data-edit]")?.setAttribute("href", address)
        return !old.isEqualNode(fresh)
      }
    })
  }

  // Markdown names a heading by its words, as in [see below](#the-budget).
  const slug = (words) => words.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "")
  document.addEventListener("click", (event) => {
    const link = event.target.closest('.doc-section .markdown a[href^="#"]')
    if (!link) return
    const wanted = slug(new URLSearchParams("to=" + link.hash).get("to"))
    const heading = [...document.querySelectorAll(".doc-section > :is(h2, h3, h4, h5, h6)")].find((one) => slug(one.textContent) === wanted)
    if (!heading) return
    event.preventDefault()
    location.hash = heading.parentElement.id
  })

  function focus(id) {
    const editor = id === "editor" && document.querySelector(".doc-editor")
    const target = editor ? editor.querySelector("input[required]") ?? editor.querySelector("textarea") : document.getElementById(id)
    ;(target?.matches("form") ? target.querySelector("button") : target ?? document.getElementById("main")).focus({ preventScroll: true })
    ;(editor || target)?.scrollIntoView({ block: "nearest" })
  }

  function go(address) {
    const to = new URL(address, location.href)
    if (!live || to.pathname !== location.pathname) return location.assign(to)
    shown = to.pathname + to.search
    history.replaceState(null, "", shown)
    redraw(() => focus(to.hash.slice(1)))
  }

  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[data-stay]")
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return
    event.preventDefault()
    if (unsaved() && !confirm("Discard what you have typed?")) return
    leaving = !live
    go(link.href)
  })

  function hold(form, held) {
    form.ariaBusy = held ? "true" : null
    for (const field of form.querySelectorAll("textarea, input[type=text]")) field.readOnly = held
  }

  async function refusal(answer) {
    if (answer?.status === 401) return "You are signed out. Sign in from another tab, and then send this again."
    if (answer?.headers.get("Content-Type")?.startsWith("text/plain")) return answer.text()
    return "That was not sent. Check your connection, and try again."
  }

  const sending = new WeakSet()
  document.addEventListener("submit", async (event) => {
    const form = event.target
    if (!form.matches("[data-stay]")) return
    event.preventDefault()
    if (sending.has(form)) return
    const problem = form.querySelector(".problem"), body = new FormData(form, event.submitter)
    problem.textContent = ""
    sending.add(form)
    hold(form, true)
    // A field named "action" hides the form's own.
    const answer = await fetch(form.getAttribute("action"), { method: "POST", body, headers: { "HX-Request": "true" }, redirect: "manual" }).catch(() => null)
    const release = () => { sending.delete(form); hold(form, false) }
    if (answer?.type === "opaqueredirect") { // back to this page
      const near = (form.closest(".doc-section") ?? form.closest(".doc-proposal")?.previousElementSibling)?.id, id = form.id
      release()
      redraw(() => focus(document.getElementById(id) ? id : near))
    } else if (answer?.ok) {
      for (const field of form.querySelectorAll("textarea, input[type=text]")) field.defaultValue = field.value
      go(answer.headers.get("HX-Redirect"))
      addEventListener("pageshow", release, { once: true })
    } else {
      release()
      problem.textContent = await refusal(answer)
      problem.focus()
    }
  })

  document.addEventListener("keydown", (event) => {
    const form = event.target.closest?.(".doc-editor")
    if (!form || event.isComposing) return
    if (event.key === "Escape") form.querySelector("[data-cancel]")?.click()
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault()
      form.requestSubmit(form.querySelector("button"))
    }
  })
})()
