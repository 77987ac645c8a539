"""The style sheet and the one script that the demos send to the browser."""

from refscore.demo.form import MOST_BOX_CHARACTERS
from refscore.report.explain.style import STYLE

CSS = f"""{STYLE}
.gradio-container {{ width: 100%; max-width: 1360px !important; margin: 0 auto; }}
.examples {{ align-items: center; gap: .5em !important; }}
.examples > * {{ flex: none !important; width: auto !important; min-width: 0 !important; }}
.examples button {{ padding: .3em .9em; }}
.outcome .html-container, .why .html-container {{ padding: 0; }}
.refscore .scores {{ display: flex; flex-wrap: wrap; gap: .6em; }}
.refscore .score {{ min-width: 8em; padding: .5em 1em; border: 1px solid var(--line); border-radius: 8px;
  background: rgb(var(--green) / .08); }}
.refscore .score output {{ display: block; font-size: 2em; font-weight: 600; line-height: 1.2; }}
.refscore code.signature {{ padding: 0; border: 0; background: none; font-size: .95em; white-space: normal;
  overflow-wrap: anywhere; }}
.refscore details {{ padding: .45em 0; border-top: 1px solid var(--line); }}
.refscore summary {{ overflow: hidden; white-space: nowrap; text-overflow: ellipsis; cursor: pointer; }}
p.alert {{ margin: .5em 0; padding: .6em .9em; border-left: 4px solid #ea8014; border-radius: 4px;
  background: #ea801422; overflow-wrap: anywhere; }}
p.alert.error {{ border-color: #ef4444; background: #ef444422; }}
"""

#: Fills a text box from a file. The browser reads it, so the server is never given a file, path or address.
#: It takes and returns the contents of the box and of the place where errors are shown.
READ_FILE = """
async (text, shown) => {
    const limit = LIMIT;
    const refuse = (message) => [text, `<p class="alert error" role="alert">${message}</p>`];
    const input = Object.assign(document.createElement("input"), {type: "file"});
    const file = await new Promise((resolve) => {
        input.onchange = input.oncancel = () => resolve(input.files[0]);
        input.click();
    });
    if (!file) return [text, shown];
    if (file.size > 4 * limit) {
        return refuse(`That file is over this demo's limit of ${limit.toLocaleString("en")} characters.`);
    }
    const bytes = new Uint8Array(await file.arrayBuffer());
    const encoding = {"255,254": "utf-16le", "254,255": "utf-16be"}[bytes.slice(0, 2).join()] ?? "utf-8";
    try {
        const content = new TextDecoder(encoding, {fatal: true}).decode(bytes);
        if (!content.includes("\\0")) return [content, shown];
    } catch {}
    return refuse("That file is not text in UTF-8 or UTF-16. Save it as UTF-8, or paste its text.");
}
""".replace("LIMIT", str(MOST_BOX_CHARACTERS))
