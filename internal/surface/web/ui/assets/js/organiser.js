// A file that is dropped on a [data-drop] goes into its input, and its form is sent.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!document.querySelector("[data-drop]")) return
    event.preventDefault() // or a near miss would open the file in place of the page
    const zone = event.target.closest?.("[data-drop]")
    zone?.classList.toggle("over", type === "dragover")
    if (!zone || type !== "drop" || !event.dataTransfer.files.length) return
    const input = zone.querySelector("input")
    input.files = event.dataTransfer.files
    input.form.requestSubmit()
  })
}
