"""Small docx, xlsx and PDF files, written from their parts."""

import io
import zipfile

_W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
_HEADINGS = "".join(
    f'<w:style w:type="paragraph" w:styleId="{name.replace(" ", "")}">'
    f'<w:name w:val="{name}"/></w:style>'
    for name in ("Title", "Heading 1", "toc 1")
)


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return file.getvalue()


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, style=None):
    """A run is XML, or else plain words."""
    named = f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>' if style else ""
    return f"<w:p>{named}{''.join(r if r.startswith('<w:') else run(r) for r in runs)}</w:p>"


def docx(*body, styles="", **parts):
    """`parts` are further ones, such as `comments`."""
    inner = {"document": f"<w:body>{''.join(body)}</w:body>", "styles": _HEADINGS + styles, **parts}
    types = '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>'
    words = {f"word/{name}.xml": f"<w:{name} {_W}>{xml}</w:{name}>" for name, xml in inner.items()}
    return zipped({"[Content_Types].xml": types, **words})


def saved(workbook):
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def pdf(pages, *, encrypted=False):
    """A page is a list of `(size, distance from the top, text)`, or None for a picture."""
    picture = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 612 792]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for lines in pages:
        shown = (f"BT /F {size} Tf 72 {792 - y} Td ({text}) Tj ET" for size, y, text in lines or ())
        stream = picture if lines is None else "\n".join(shown)
        objects += [
            f"<</Type/Page/Parent 2 0 R/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    text, places = "%PDF-1.4\n", ""
    for number, each in enumerate(objects, 1):
        places += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{each}\nendobj\n"
    key = f"<{'ab' * 32}>"
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O{key}/U{key}>>/ID[{key}{key}]" * encrypted
    size = len(objects) + 1
    end = f"trailer\n<</Size {size}/Root 1 0 R{lock}>>\nstartxref\n{len(text)}\n%%EOF\n"
    return f"{text}xref\n0 {size}\n0000000000 65535 f \n{places}{end}".encode("cp1252")
