// After an @ in a room's composer, the names that fit are offered. Tab takes the first.
;(() => {
  const offers = document.querySelector("[data-mentions]")
  if (!offers) return
  const begun = (field) => field.value.slice(0, field.selectionStart).match(/(?<![\p{L}\d])@([^@\n]{0,40})$/u)

  function complete(field, name) {
    field.setRangeText(`@${name} `, begun(field).index, field.selectionStart, "end")
    offers.replaceChildren()
    field.focus()
  }
  document.addEventListener("input", ({ target: field }) => {
    const typed = field.matches(".composer textarea") ? begun(field)?.[1].toLowerCase() : undefined
    const names = [...document.querySelectorAll("#audience option")].map((option) => option.value)
      .filter((name) => typed !== undefined && ` ${name.toLowerCase()}`.includes(` ${typed}`))
    offers.replaceChildren(...names.slice(0, 8).map((name) => Object.assign(document.createElement("button"), {
      type: "button", className: "button small", textContent: name, onclick: () => complete(field, name),
    })))
  })
  document.addEventListener("keydown", (event) => {
    if (!offers.firstChild || !event.target.matches(".composer textarea")) return
    if (event.key === "Escape") offers.replaceChildren()
    if (event.key !== "Tab" || event.shiftKey || !begun(event.target)) return
    event.preventDefault()
    complete(event.target, offers.firstChild.textContent)
  })
  document.addEventListener("reset", () => offers.replaceChildren())
})()
