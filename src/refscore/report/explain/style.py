"""The style sheet of the views, which apply it inside an element of class "refscore".

Text takes the page's colour and every fill is translucent, so one sheet serves light pages and dark ones.
"""

STYLE = """
.refscore { --line: #8885; --green: 22 163 116; --orange: 234 128 20; --blue: 59 130 246;
  --purple: 168 85 247; --red: 239 68 68; --yellow: 220 175 10; line-height: 1.5; }
.refscore .hit-1 { --hue: var(--green); --depth: .13; }
.refscore .hit-2 { --hue: var(--green); --depth: .27; }
.refscore .hit-3 { --hue: var(--green); --depth: .42; }
.refscore .hit-4 { --hue: var(--green); --depth: .62; }
.refscore .extra, .refscore .major { --hue: var(--orange); --depth: .3; }
.refscore .missed { --hue: 136 136 136; --depth: .12; }
.refscore .inserted { --hue: var(--green); --depth: .3; outline: 2px dashed rgb(var(--green));
  outline-offset: -1px; }
.refscore .blue { --hue: var(--blue); --depth: .3; }
.refscore .purple { --hue: var(--purple); --depth: .3; }
.refscore .minor { --hue: var(--yellow); --depth: .22; }
.refscore .critical { --hue: var(--red); --depth: .4; }

.refscore h4 { margin: .9em 0 .2em; font-size: .95em; font-weight: 600; }
.refscore .quiet { opacity: .7; font-weight: 400; }
.refscore .note { margin: .5em 0; font-size: .85em; opacity: .85; }
.refscore .count { white-space: nowrap; }
.refscore .scroll { overflow-x: auto; max-width: 100%; }
/* A percentage of padding is of the width, so the hint has a height only where the content is wider. */
.refscore .scroll-hint { box-sizing: content-box; height: 0; overflow: hidden; contain: inline-size;
  padding-bottom: clamp(0px, (var(--width) - 100% - 1px) * 99, 1.5em); font-size: .8em; opacity: .75; }
.refscore .equation { margin: .4em 0; padding-left: 1em; text-indent: -1em;
  font-variant-numeric: tabular-nums; }
.refscore .equation > span { display: inline-block; max-width: 100%; text-indent: 0; vertical-align: top; }
.refscore .equation sup { line-height: 0; }
.refscore .reason, .refscore .alert { margin: .5em 0; padding: .5em .8em; border-radius: 4px;
  border-left: 4px solid rgb(var(--tone)); background: rgb(var(--tone) / .12); overflow-wrap: anywhere; }
.refscore .reason { --tone: var(--blue); }
.refscore .alert { --tone: var(--orange); }
.refscore .alert.error { --tone: var(--red); }
.refscore .columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(16em, 100%), 1fr));
  gap: 0 1.5em; }
.refscore .side-by-side { display: flex; flex-wrap: wrap; gap: 0 2.5em; }
.refscore .side-by-side > div { max-width: 100%; }

.refscore dl { display: grid; grid-template-columns: 6.2em minmax(0, 1fr); gap: .25em .6em; margin: .5em 0;
  align-items: baseline; }
.refscore dt { margin: 0; font-size: .85em; font-weight: 400; opacity: .7; }
.refscore dd { margin: 0; padding: 0; line-height: 1.8; word-break: keep-all; overflow-wrap: anywhere; }
@media (max-width: 480px) {
  .refscore dl { grid-template-columns: minmax(0, 1fr); gap: 0; }
  .refscore dd { margin-bottom: .3em; }
}
.refscore .token, .refscore mark { padding: .1em .22em; border-radius: 4px; color: inherit;
  background: rgb(var(--hue, 0 0 0) / var(--depth, 0)); }
.refscore td .token { display: inline-block; margin: .1em 0; padding: 0 .3em; }
.refscore mark { padding: .1em 0; border-radius: 0; border-bottom: 2px solid rgb(var(--hue)); }
.refscore .unbroken .token { padding-inline: 0; border-radius: 0; }
.refscore .bar { display: inline-block; height: .65em; border-radius: 2px; background: rgb(var(--hue)); }

.refscore table { width: 100%; margin: .6em 0; border: 0; border-collapse: collapse; font-size: .9em;
  font-variant-numeric: tabular-nums; }
.refscore table tr { border: 0; }
.refscore table th, .refscore table td { padding: .25em 1em .25em 0; border: 0;
  border-bottom: 1px solid var(--line); text-align: left; vertical-align: baseline;
  overflow-wrap: anywhere; word-break: normal; }
.refscore table th { font-weight: 600; white-space: nowrap; }
@media (max-width: 700px) {
  .refscore table th { white-space: normal; overflow-wrap: normal; }
  .refscore .stacking thead { display: none; }
  .refscore .stacking tr { display: flex; flex-wrap: wrap; padding: .4em 0;
    border-bottom: 1px solid var(--line); }
  .refscore table.stacking td { padding-block: 0; border: 0; }
  .refscore .stacking td:first-child { width: 100%; font-weight: 600; }
  .refscore .stacking td + td::before { content: attr(data-label); display: block; font-size: .8em;
    opacity: .75; }
}
.refscore table.weights td:first-child { width: 60%; }

.refscore svg { display: block; max-width: none; margin: .4em 0; }
.refscore svg text { fill: currentColor;
  font: 13px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; }
.refscore .box rect { fill: rgb(var(--hue, 0 0 0) / var(--depth, 0));
  stroke: rgb(var(--hue, 136 136 136) / .8); }
.refscore .box.missed rect, .refscore .link.missed { stroke-dasharray: 3 2; }
.refscore .box.relation rect { stroke: none; }
.refscore .box.relation text { font-style: italic; }
.refscore .link { fill: none; stroke: rgb(var(--hue)); stroke-width: 1.5; }
.refscore .arrow { fill: rgb(var(--hue)); }
"""
