"""The English words that bear on a value. Each pattern stands beside the Chinese that it is read as."""

UNITS = {
    "千米": "kilomet(?:er|re)s?", "厘米": "centimet(?:er|re)s?", "毫米": "millimet(?:er|re)s?",
    "分米": "decimet(?:er|re)s?", "米": r"met(?:er|re)s?|(?<=sq )m",
    "英里": "miles?|mi", "码": "yards?|yds?",
    "英尺": "feet|foot|ft", "英寸": r"inch(?:es)?|in(?=\.?$|\.? ?\^)", "公顷": "hectares?", "英亩": "acres?",
    "毫升": "millilit(?:er|re)s?", "升": "lit(?:er|re)s?", "加仑": "gallons?", "夸脱": "quarts?",
    "品脱": "pints?", "吨": "tons?|tonnes?", "千克": "kilograms?|kilos?", "毫克": "milligrams?",
    "克": "grams?", "磅": "pounds?|lbs?", "盎司": "ounces?|oz", "年": "years?(?! old)", "个月": "months?",
    "周": "weeks?", "天": "days?", "小时": "hours?|hrs?", "分钟": "minutes?|mins", "秒": "seconds?|secs",
    "岁": "years? old", "美元": "dollars?|usd", "美分": "cents?", "元": "yuan|rmb",
    "摄氏度": "degrees? celsius", "度": "degrees?", "弧度": "radians?", "英里/小时": "mph",
    "千米/小时": "kph", "%": "percent",
}  # fmt: skip
SCALES = {"hundred": "百", "thousand": "千", "million": "百万", "billion": "十亿", "trillion": "万亿"}
NUMBERS = {
    word: value
    for values, words in (
        (range(13), "zero one two three four five six seven eight nine ten eleven twelve"),
        (range(13, 20), "thirteen fourteen fifteen sixteen seventeen eighteen nineteen"),
        (range(20, 100, 10), "twenty thirty forty fifty sixty seventy eighty ninety"),
    )
    for value, word in zip(values, words.split(), strict=True)
}
DENOMINATORS = {
    "half": 2, "halve": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "seventh": 7,
    "eighth": 8, "ninth": 9, "tenth": 10,
}  # fmt: skip

_VALUE = r"(?= ?[-\d\\√π(])"
_NOT = r"(?:is|are|was|can|could|would|does)(?:n't|not| not)|be not|never|not|rather than|instead of"
_CONSTANT = r"(?:an? |the |any )?(?:arbitrary |integration )?(?:constants?(?: of integration)?|integers?)"


def _towards(way: str) -> str:
    return (
        rf"(?:to the|units?|mov(?:es?|ing)|shift(?:ed)?) {way}(?! of)"
        rf"|(?<!concave ){way}wards?|{way}(?= [\d.]+ units?)"
    )


PHRASES = {
    # Answers that are words
    "无解": r"no (?:real )?(?:solutions?|roots?)|(?:the )?empty set",
    "不存在": "does(?: not|n't) exist|dne",
    "发散": "diverge(?:s|nt)|does(?: not|n't) converge",
    "收敛": "converge(?:s|nt)(?! to)", "∞": "infinity",
    "无数个解": "infinitely many(?: solutions)?", "全体实数": "all real numbers|all reals",
    "是": r"^(?:yes|true)", "否": r"^(?:no|false)(?=$|[,.])",
    # Denials and alternatives
    "无法确定": r"can(?:not|'t) (?:be determined|say|tell|know|determine)|(?:i am|i'm) not sure",
    "正确": "(?:is |are )?correct|(?:is|are) true",
    "是错误的": "(?:is|are) (?:wrong|incorrect|false|not correct|too (?:many|few|big|small|large))",
    "舍去": "(?:which )?(?:is )?(?:extraneous|rejected|discarded|ruled out|invalid|not valid"
    "|outside (?:of )?the domain|does(?: not|n't) (?:satisfy|work))"
    rf"|(?:reject|discard|exclude|rule out)(?={_VALUE}| [a-z] ?=)",
    "不是": rf"(?:{_NOT})(?: be| equal(?: to)?)?(?= ?(?:[-\d\\√π(]|[a-z]\b|option))|(?:is|are)(?: not|n't)",
    "并非": r"(?:did|do|does|will)(?: not|n't) [a-z]+(?= \d)",
    "或": r"or(?! more| less| fewer| equal)|alternatively",
    "也许": "maybe|perhaps|possibly|(?:could|might|may) (?:also )?be",
    # Bounds
    "以上": r"(?<=\d )or more", "以下": r"(?<=\d )or (?:less|fewer)",
    "大于或等于": "(?:is )?greater than or equal to", "小于或等于": "(?:is )?less than or equal to",
    "大于": rf"(?:is )?(?:more|greater|larger) than{_VALUE}|(?<!\d )(?<!left )over(?= ?\d+\.?$)",
    "小于": rf"(?:is )?(?:less|fewer|smaller) than{_VALUE}|under(?= ?\d+\.?$)",
    "至少": "at least", "至多": "at most", "约": r"approximately|approx\.?|about|roughly", "除了": "except",
    # Arithmetic
    "-": rf"(?:negative|minus){_VALUE}", "+": rf"plus{_VALUE}", "√": "(?:the )?square root of",
    "^2": "squared", "^3": "cubed", "2*": rf"twice{_VALUE}", "0.5*": rf"half of{_VALUE}",
    "*12": r"(?<=\d )dozen", "!": r"(?<=\d )factorial", "到": r"(?<=\d )to(?= \d)",
    "余": r"(?:with a )?remainder(?: of)?(?= \d)",
    # Labels
    "最大值": "maximum(?: value)?", "最小值": "minimum(?: value)?", "递增": "increasing",
    "递减": "decreasing", "增加到": "increase[sd]? to", "减少到": "decrease[sd]? to",
    "增加": r"increase[sd]?(?: by| of)?|(?:rises?|rose|grows?|grew) by",
    "减少": r"decrease[sd]?(?: by| of)?|(?:falls?|fell|drops?|dropped) by",
    "盈利": "profit", "亏": "loss", "上午": r"a\.m\.?|(?<=\d )am", "下午": r"p\.m\.?|(?<=\d )pm",
    "逆时针": "(?:counter|anti)-?clockwise", "顺时针": "clockwise",
    "向左": _towards("left") + "|negative direction", "向上": _towards("up"),
    "向右": _towards("right") + "|positive direction", "向下": _towards("down"),
    "向东": "east", "向南": "south", "向西": "west", "向北": "north",
    "最大公因数": "gcd|hcf", "最小公倍数": "lcm", "散度": "divergence|div(?= ?[A-Z])", "旋度": "curl|rot",
    "共": "(?:a )?total of|in total|altogether",
    ",此时": r"(?<=[\d}] )(?:(?:attained|achieved) )?at(?= [a-z] ?=)",
    # What holds a sentence together
    "多少": "how many(?: more)?", "百分之几": "what percent(?:age)?", "每": "per|(?<=[ers] )an(?= hour)",
    "分别": "respectively",
    "选项": "(?:option|choice)s?", "所以": "therefore|thus|hence|so", "因为": "because|since",
    "其中": "where", "即": r"i\.e\.|that is,", "当": "when|if", "其他": "otherwise|elsewhere", "和": "and",
    "但": "but", "为任意常数": f"(?:is|are) {_CONSTANT}",
    "为": "is equal to|is|are|was|were|equals|(?:will|would|must) be",
    " ": r"(?:(?:square|cubic|sq\.?) )?units?(?: ?\^ ?\{?[23]\}?)?",
}  # fmt: skip

# Words that could pass for a product of variables or for a function.
SHORT_WORDS = frozenset({
    "a", "am", "an", "as", "at", "be", "by", "do", "he", "i", "in", "it", "me", "my", "no", "of", "on", "to",
    "up", "us", "we", "act", "add", "ago", "all", "any", "art", "but", "buy", "cut", "the", "cost", "costs",
    "mode", "sing", "sink", "sinks", "tank", "tanks",
})  # fmt: skip
