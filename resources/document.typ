// The look of every report. Its content comes as JSON from damcbr/present/typesetting.py.
#let report = json(bytes(sys.inputs.document))
#let colour(name) = rgb(report.colours.at(name))
#let surface(tone) = rgb(report.colours.at(tone + "_surface", default: report.colours.window))
#let rule = 0.5pt + colour("line")

#set document(title: report.title)
// Letters join only within one font, so one that has all of Jawi comes first where the computer has it.
#let arabic = ("Noto Sans Arabic", "Segoe UI", "Geeza Pro").map(name => (name: name, covers: regex("\\p{Arabic}")))
#set text(font: (..arabic, "DejaVu Sans"))
#set text(size: 8.5pt, fill: colour("ink"), top-edge: 0.75em, ligatures: false)
#set par(leading: 0.55em, spacing: 0.8em)
#set block(spacing: 0.8em)
#show heading: set text(size: 10pt)
#show heading: set block(above: 1.2em, below: 0.6em)

// A word too long for its place may break anywhere. Scripts whose letters join are left whole.
#let breaking(longest, body) = {
  let word = regex("[\\p{Latin}\\p{Cyrillic}\\p{Greek}!-~]{" + str(longest) + ",}")
  show word: found => found.text.clusters().join(sym.zws)
  body
}
#show: breaking.with(50)

#let page-number = context {
  let (page, pages) = (here().page(), counter(page).final().first())
  report.page_number.replace("{page}", str(page)).replace("{pages}", str(pages))
}

#set page(
  paper: "a4",
  margin: (x: (210mm - report.width * 1pt) / 2, top: if report.stamp == "" { 36pt } else { 56pt }, bottom: 46pt),
  header-ascent: 10pt,
  header: if report.stamp != "" {
    block(width: 100%, inset: 7pt, fill: colour("ink"), align(center, text(10.5pt, white, strong(report.stamp))))
  },
  footer: text(7pt, colour("muted"), grid(columns: (1fr, auto), gutter: 12pt, report.footer, page-number)),
)

#let banner(it) = block(width: 100%, inset: 8pt, fill: surface(it.tone), stroke: 1pt + colour(it.tone), {
  block(sticky: it.lines != (), text(12pt, colour(it.tone), strong(it.text)))
  for line in it.lines { par(line) }
})

#let facts(it) = grid(
  columns: (1fr,) * it.facts.len(),
  inset: 8pt,
  stroke: 0.7pt + colour("muted"),
  ..it.facts.map(fact => grid.cell(breakable: false, {
    block(text(colour("muted"), fact.label))
    block(text(15pt, colour(fact.tone), strong(fact.value)))
    if fact.note != "" { block(fact.note) }
  })),
)

#let rows(it) = {
  let (header, ..body) = it.rows
  set text(size: if header.len() > 7 { 7pt } else { 8pt })
  table(
    columns: header.len(),
    align: (column, _) => if column in it.numeric { right } else { left },
    inset: (x: 5pt, y: 3pt),
    stroke: (_, row) => (bottom: if row == 0 { 0.7pt + colour("muted") } else { rule }),
    table.header(..header.map(title => text(colour("muted"), title))),
    // A short cell stays on one page; a long one has to run on.
    ..body.flatten().map(cell => table.cell(breakable: cell.len() > 600, breaking(20, cell))),
  )
}

#let signatures(it) = block(breakable: false, above: 1.2em, grid(
  columns: (1fr,) * it.signers.len(),
  column-gutter: 24pt,
  inset: (bottom: 14pt),
  stroke: (bottom: 0.7pt + colour("muted")),
  ..it.signers.map(((role, name)) => {
    block(text(colour("muted"), role))
    block(strong(breaking(25, name)))
  }),
))

#let layouts = (
  Heading: it => heading(it.text),
  Paragraph: it => par(text(colour(it.tone), weight: if it.bold { "bold" } else { "regular" }, it.text)),
  Bullets: it => list(spacing: 0.65em, ..it.lines),
  Banner: banner,
  Facts: facts,
  Grid: rows,
  Plot: it => image(bytes(it.svg), format: "svg", width: 100%),
  Signatures: signatures,
)

#block(text(15pt, strong(breaking(30, report.title))))
#block(below: 1.1em, text(10pt, report.subtitle))
#for each in report.blocks { layouts.at(each.kind)(each) }
