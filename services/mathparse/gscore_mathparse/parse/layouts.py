"""Rewrites what is laid out in rows and columns on one line: matrices, cases and Markdown tables."""

import re

CELL = "¦"
"""Parts the cells of a row in `\\matrix{1¦2;3¦4}` and `\\cases{x¦x>0;0¦x≤0}`."""

_ENVIRONMENT = re.compile(
    r"(?s)(?P<left>(?:\\left\s*)?(?:\\\{|\|)\s*)?\\begin\{(?P<name>[pbBvV]?matrix|smallmatrix|array"
    r"|d?cases|aligned)\}"
    r"(?:\s*\{[lcr| ]*\})?(?P<body>(?:(?!\\begin).)*?)\\end\{(?P=name)\}"
)
_ROW_BREAK = re.compile(r"\\\\(?:\[[\d.]+(?:pt|ex|em|mm)\])?|\\cr\b")
_RELATION = r"[=<>≤≥≠∈]|\\(?:[lg]eq?(?:slant)?|neq?|in|lt|gt)(?![A-Za-z])"
_CONDITION = re.compile(rf"(?s)(?!{_RELATION}).*(?:{_RELATION}|其[他它余]|[奇偶]|otherwise|else|odd|even)")
# `x^2, & x>0`, `x^2, x>0` or `x^2 (x>0)`
_BRANCH = re.compile(
    rf"(?s)[\s&]*((?:(?!{_RELATION})[^&])+?)(?:\s*,?\s*&+|(?<!\\),|\\q?quad|(?=\([^()]*\)[\s,;.]*$))(.*)"
)
# `[[1,2],[3,4]]` and `[1 2; 3 4]`
_NESTED_LISTS = re.compile(r"\[\s*(\[[^\[\]]+\](?:\s*,?\s*\[[^\[\]]+\])+)\s*\]")
_SEMICOLON_ROWS = re.compile(
    r"[\[(]((?:[-\w./]+[ ,]+)+[-\w./]+(?: ?; ?(?:[-\w./]+[ ,]+)+[-\w./]+)+)[\])]", re.ASCII
)
# Rows typed one under another, as `| 1  2 |` or `[1  2]`
_TYPED_ROWS = re.compile(r"(?m)(?:^ *[|\[] *(?:-?[\d./]+ +)+-?[\d./]+ *[|\]] *(?:\n|\Z)){2,}")
_DIAGONAL = re.compile(r"(?:\\\w+\{diag\}|diag)\s*\(([^()]{1,60})\)")
_TABLE = re.compile(r"(?m)^ *\|(.+)\| *\n *\|[-:| ]+\| *((?:\n *\|.+\| *)+)")
_CHANCES = re.compile(r"[Pp](?:\([^()]*\))?|概率")
_RESULTS = re.compile("(?i)结果|答案|值|result|answer|value")
_WORKING = re.compile("(?i)[算公列]式|过程|计算|方法|formula|working|calculation")
_HEADING_UNIT = re.compile(r"[(/]([一-鿿]{1,4}|[a-z]{1,3})\)?\s*$")


def on_one_line(text: str) -> str:
    text = _TABLE.sub(_table, _ENVIRONMENT.sub(_environment, text))
    text = _TYPED_ROWS.sub(
        lambda match: _matrix([row.strip(" |[]").split() for row in match[0].splitlines()]), text
    )
    text = _DIAGONAL.sub(_diagonal, text)
    text = _NESTED_LISTS.sub(
        lambda match: _matrix([row.split(",") for row in re.findall(r"\[(.*?)\]", match[1])]), text
    )
    return _SEMICOLON_ROWS.sub(
        lambda match: _matrix([re.split("[ ,]+", row.strip()) for row in match[1].split(";")]), text
    )


def _matrix(rows: list[list[str]], command: str = "matrix") -> str:
    return f"\\{command}{{{';'.join(CELL.join(' '.join(cell.split()) for cell in row) for row in rows)}}}"


def _diagonal(match: re.Match[str]) -> str:
    cells = match[1].split(",")
    return _matrix([["0"] * n + [cell] + ["0"] * (len(cells) - n - 1) for n, cell in enumerate(cells)])


def _environment(match: re.Match[str]) -> str:
    name, left = match["name"], match["left"] or ""
    rows = [row for row in _ROW_BREAK.split(match["body"].replace("\\hline", "")) if row.strip()]
    if name.endswith("cases") or "{" in left:
        branches = [
            branch
            for row in rows
            if (branch := _BRANCH.fullmatch(row)) and _CONDITION.match(branch[2].strip())
        ]
        if len(branches) == len(rows) > 1:
            return _matrix(
                [[branch[1].rstrip(", "), branch[2].strip(",;. \n")] for branch in branches], "cases"
            )
        return left + "\\begin{cases}" + match["body"] + "\\end{cases}"
    if name == "aligned" or re.search(_RELATION, match["body"]):
        return match[0]
    cells = [row.split("&") for row in rows]
    # A determinant is not read, but its cells stay apart.
    return _distribution(cells) or left + _matrix(cells, "vmatrix" if name[0] in "vV" else "matrix")


def _table(match: re.Match[str]) -> str:
    """Each value after its label: the first column or, over one row of values, the heading."""
    headings, *rows = (
        [cell.strip() for cell in line.strip().strip("|").split("|")]
        for line in (match[1], *match[2].strip().split("\n"))
    )
    if distribution := _distribution([headings, *rows]):
        return distribution
    if _RESULTS.search(headings[-1]) and all(map(_WORKING.search, headings[1:-1])):
        headings, *rows = ([*row[:1], *row[1:][-1:]] for row in (headings, *rows))
    if len(rows) == 1 and (len(headings) > 2 or re.search(r"\d", rows[0][0])):
        rows = [list(pair) for pair in zip(headings, rows[0], strict=False)]
        headings = rows.pop(0) if not re.search(r"\d", rows[0][-1]) else [""]
    unit = _HEADING_UNIT.search(headings[-1])
    return "\n".join(
        _labelled(label, ",".join(values) + (unit[1] if unit else "")) for label, *values in rows
    )


def _distribution(rows: list[list[str]]) -> str:
    """A row of a variable's values over a row of their probabilities, as `P(X=0)=0.1` and so on."""
    if len(rows) != 2 or len(rows[0]) != len(rows[1]) or not _CHANCES.fullmatch(rows[1][0].strip("$* \n")):
        return ""
    name, *values = (cell.strip("$* \n") for cell in rows[0])
    return "\n".join(f"P({name}={value})={chance}" for value, chance in zip(values, rows[1][1:], strict=True))


def _labelled(label: str, value: str) -> str:
    if re.fullmatch(r"\(?\d\)?", label.strip("*")):
        return f"({label.strip('*()')}) {value}"
    is_name = re.fullmatch(r"[$*]*[A-Za-z](?:_\{?\w\}?)?[$*]*", label) and "=" not in value
    return label + ("=" if is_name else ":") + value
