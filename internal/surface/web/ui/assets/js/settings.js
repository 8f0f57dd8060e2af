// Offers the browser's time zone when the account has another.
;(() => {
  const offer = document.querySelector("[data-own-zone]")
  if (!offer) return
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone, select = offer.form.elements.timezone
  if (!zone || zone === select.value) return
  const name = zone.replaceAll("_", " ")
  offer.textContent = `Use ${name}, like this browser`
  offer.hidden = false
  offer.addEventListener("click", () => {
    if (![...select.options].some((option) => option.value === zone)) select.add(new Option(name, zone))
    select.value = zone
    offer.form.requestSubmit()
  })
})()
