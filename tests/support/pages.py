"""A page as a team keeps it, full of what Markdown cannot hold."""

MENTION = '<ac:link><ri:user ri:account-id="colleague" /></ac:link>'
STATUS = (
    '<ac:structured-macro ac:name="status" ac:schema-version="1" ac:macro-id="m1">'
    '<ac:parameter ac:name="colour">Green</ac:parameter>'
    '<ac:parameter ac:name="title">On track</ac:parameter></ac:structured-macro>'
)
ISSUES = (
    '<ac:structured-macro ac:name="jira" ac:schema-version="1" ac:macro-id="m2">'
    '<ac:parameter ac:name="jqlQuery">project = DEMO</ac:parameter></ac:structured-macro>'
)
IMAGE = (
    '<ac:image ac:width="420" ac:align="center" ac:layout="center">'
    '<ri:attachment ri:filename="flow.png" ri:version-at-save="1" /></ac:image>'
)
DATE = '<time datetime="2026-05-04" />'
RED = '<span style="color: rgb(191,38,0);">hard limit</span>'
MARKER = '<ac:inline-comment-marker ac:ref="r1">within a minute</ac:inline-comment-marker>'
TABLE = (
    '<table data-layout="wide"><colgroup><col style="width: 100px;" />'
    '<col style="width: 300px;" /></colgroup><tbody>'
    '<tr><th data-highlight-colour="#eae6ff"><p>Plan</p></th><th><p>Limits</p></th></tr>'
    "<tr><td><p>Free</p></td><td><ul><li><p>Ten alerts</p></li><li><p>One phone</p></li></ul></td>"
    '</tr><tr><td colspan="2"><p>Prices to follow</p></td></tr></tbody></table>'
)
EXPAND = (
    '<ac:structured-macro ac:name="expand" ac:schema-version="1" ac:macro-id="m3">'
    '<ac:parameter ac:name="title">Background</ac:parameter>'
    "<ac:rich-text-body><p>Pagers were dropped last year.</p></ac:rich-text-body>"
    "</ac:structured-macro>"
)
TASKS = (
    "<ac:task-list><ac:task><ac:task-id>7</ac:task-id><ac:task-status>incomplete</ac:task-status>"
    f"<ac:task-body>Ask legal by {DATE}</ac:task-body></ac:task></ac:task-list>"
)
RICH = (
    '<ac:layout><ac:layout-section ac:type="two_equal"><ac:layout-cell>'
    f"<h2>Goal</h2><p>Owner: {MENTION} {STATUS}</p>"
    f"<p>Alerts reach the caf&eacute; {MARKER}, which is a {RED}.</p>{IMAGE}"
    "</ac:layout-cell><ac:layout-cell>"
    f"<h2>Scope</h2><p>Logs are kept for 30 days.</p>{ISSUES}{TABLE}{EXPAND}{TASKS}"
    "</ac:layout-cell></ac:layout-section></ac:layout>"
)
