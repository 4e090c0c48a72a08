"""Reduces a model's output to what it answered. A marker is structure only where a model would put it."""

import re

from gscore_orchestrator.records import Question

# Such as think, seed:think or longcat_think.
_THINK = r"(?:[a-z]{1,12}[:_])?(?:think|thinking|thought|reasoning)"
_OPENS_REASONING = (
    rf"<{_THINK}>|◁think▷|\[THINK\]|<\|(?:begin_of_thought|START_THINKING)\|>|<\|channel>thought"
    r"|(?:<\|start\|>assistant)?<\|channel\|>(?:analysis|commentary)<\|message\|>"
)
_CLOSES_REASONING = (
    rf"</{_THINK}>|◁/think▷|\[/THINK\]|<\|(?:end_of_thought|END_THINKING)\|>|<channel\|>"
    r"|(?:<\|end\|>)?(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>"
)
_ENDS_TURN = (
    r"<\|(?:endoftext|end_of_text|im_end|eo[tm]_id|end|eos|return|user|observation|END_OF_TURN_TOKEN)\|>"
    r"|</s>|<(?:seed:)?eos>|<end_of_turn>|<turn\|>|\[\|endofturn\|\]|<｜end▁of▁sentence｜>"
)
_WRAPPERS = {
    "<answer>": "</answer>",
    "<response>": "</response>",
    "<|begin_of_solution|>": "<|end_of_solution|>",
    "<|START_RESPONSE|>": "<|END_RESPONSE|>",
    "<|begin_of_box|>": "<|end_of_box|>",
}
# Code, and HTML's <s>struck text</s>, hold no structure.
_QUOTED = r"(?s:```.*?```)|`[^`\n]*`|(?<=.)<s>[^<\n]*</s>"

_REASONING = re.compile(f"{_QUOTED}|(?P<opens>{_OPENS_REASONING})|(?P<closes>{_CLOSES_REASONING})")
_CLOSER = re.compile(_CLOSES_REASONING)
_END = re.compile(f"{_QUOTED}|(?P<ends>{_ENDS_TURN})")
_WRAPPER = re.compile(f"{_QUOTED}|(?P<wraps>{'|'.join(map(re.escape, [*_WRAPPERS, *_WRAPPERS.values()]))})")
_MARKER = re.compile("|".join([_OPENS_REASONING, _CLOSES_REASONING, _ENDS_TURN, *map(re.escape, _WRAPPERS)]))
# gpt-oss's channels, from a server that drops special tokens: "analysisWe need…assistantfinal答案".
_BARE_CHANNELS = re.compile(r"\s*analysis\S.*?assistantfinal", re.DOTALL)

_SENTENCE_ENDS = "。！？.!?\n"
_LEADS_ON = "，、,“‘「（(《"
_LINE_END = re.compile(r"[ \t]*(?:\r?\n|\Z)")
# What follows a marker that is a word of its sentence: "</s>，", "<think>标签", "<|im_end|> 表示".
_GOES_ON = re.compile(
    r" ?(?:[，。、；,;”’」）)》]|标[签记志]|符号|表示|用[于来]|作为"
    r"|之[间前后]|结[束尾]|开[头始]|[是和与或及等来]|t(?:ag|oken))"
)


def answered_text(raw: str, question: Question | None = None) -> str:
    """The output without reasoning, wrappers, outer whitespace, and all from the end of the turn on."""
    if channels := _BARE_CHANNELS.match(raw):
        raw = raw[channels.end() :]
    text = raw.strip()
    if not _MARKER.search(text):
        return text
    topic = f"{question.text}\n{question.reference}" if question else ""
    # Where the question is about such markers, only the plainest places count.
    is_topic = bool(_MARKER.search(topic))
    text = _first_turn(_without_reasoning(text, is_topic).strip(), is_topic).strip()
    return _unwrapped(text, topic, is_maths=bool(question and not question.type.is_text)).strip()


def _without_reasoning(text: str, is_topic: bool) -> str:
    kept: list[str] = []
    start = position = 0
    is_mentioned = False
    while found := _REASONING.search(text, position):
        position = found.end()
        if found["opens"]:
            is_first = found.start() == 0
            if is_topic:
                opens = is_first and bool(
                    _LINE_END.match(text, position) or _closer(text, position, is_topic)
                )
            else:
                opens = is_first or (_follows_sentence(text, found) and not _GOES_ON.match(text, position))
            if opens:
                closer = _closer(text, position, is_topic)
                kept.append(text[start : found.start()])
                start = position = closer.end() if closer else len(text)
            is_mentioned = not opens
        elif found["closes"]:
            # Some chat templates put the opening tag in the prompt.
            if not is_mentioned and (_is_alone(text, found) if is_topic else not _is_word(text, found)):
                kept, start = [], position
            is_mentioned = False
    return "".join([*kept, text[start:]])


def _closer(text: str, start: int, is_topic: bool) -> re.Match[str] | None:
    """Reasoning may itself mention the tag that ends it."""
    first = None
    for found in _CLOSER.finditer(text, start):
        if _LINE_END.match(text, found.end()) if is_topic else not _is_word(text, found):
            return found
        first = first or found
    return first if first and not (is_topic and _is_word(text, first)) else None


def _first_turn(text: str, is_topic: bool) -> str:
    for found in _END.finditer(text):
        if not found["ends"]:
            continue
        if is_topic:
            ends = found.end() == len(text) and text[found.start() - 1] in _SENTENCE_ENDS.strip()
        else:
            ends = not _is_word(text, found)
        if ends:
            return text[: found.start()]
    return text


def _unwrapped(text: str, topic: str, *, is_maths: bool) -> str:
    for opener, closer in _WRAPPERS.items():
        if opener in topic and not (text.startswith(f"{opener}\n") and text.endswith(closer)):
            continue
        tags = [found for found in _WRAPPER.finditer(text) if found["wraps"] in (opener, closer)]
        pieces, start = [], 0
        # Within a solution, the wrapper may be all that says which value is the final answer.
        marks_value = is_maths and "最终答案" not in text
        for found, following in zip(tags, [*tags[1:], None], strict=False):
            is_closed = following is not None and following[0] == closer
            if found[0] != opener or not (is_closed or (following is None and found.start() == 0)):
                continue
            inside = text[found.end() : following.start() if following else None].strip()
            if _GOES_ON.fullmatch(inside) and found.start():  # "用<answer>和</answer>包裹"
                continue
            before, start = text[start : found.start()], following.end() if following else len(text)
            is_final = marks_value and found.start() and "\n" not in inside
            pieces += [before, rf"\boxed{{{inside}}}" if is_final else inside]
        text = "".join([*pieces, text[start:]])
    return text


def _is_word(text: str, found: re.Match[str]) -> bool:
    """Whether a sentence runs on through the marker."""
    if _LINE_END.match(text, found.end()) or _follows_sentence(text, found):
        return False
    before, after = text[found.start() - 1], text[found.end()]
    return before in _LEADS_ON or before == after == " " or bool(_GOES_ON.match(text, found.end()))


def _follows_sentence(text: str, found: re.Match[str]) -> bool:
    return text[max(0, found.start() - 8) : found.start()].rstrip(" \t")[-1:] in _SENTENCE_ENDS


def _is_alone(text: str, found: re.Match[str]) -> bool:
    return text[found.start() - 1 : found.start()] == "\n" and text.startswith("\n\n", found.end())
