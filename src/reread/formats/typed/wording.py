"""The stock phrases of tests. They are evidence of a line's role, to be weighed with its place."""

import re

from reread.formats.boilerplate import is_heading
from reread.text.sentences import count_stops
from reread.text.words import STOP_WORDS

_TEXT = (
    r"(?:passages?|texts?|stor(?:y|ies)|articles?|selections?|poems?|extracts?|excerpts?"
    r"|paragraphs?|dialogues?"
    r"|conversation|e-?mails?|advertisements?|announcement|notice|essay|play|speech|interview"
    r"|information|case study)"
)
_KEY_WORD = (
    r"(?:(?:the|sample) )?(?:(?:correct|right) )?(?:answers?(?: key)?|answer\(s\)|ans|key"
    r"|correct(?: option| choice)?)"
    r"|(?:правильный |верный )?ответ|відповідь|respuesta(?: correcta)?|(?:bonne )?réponse(?: correcte)?"
    r"|(?:richtige )?antwort|lösung|resposta(?: correta)?|gabarito|risposta(?: corretta)?|antwoord|odpowiedź"
    r"|(?:doğru )?cevap|đáp án(?: đúng)?|(?:kunci )?jawaban|(?:正确|参考)?答案|正解|정답|उत्तर|الإجابة"
)
KEY_LINE = re.compile(
    rf"[^\w\s(\[【]{{0,2}}\s?(?P<bracket>[(\[【])?(?:{_KEY_WORD}|(?P<solution>solution))"
    r"(?: is\b:?|(?<=ans)\.:?|\s*+[-–—:：=】→]++|\.(?=\s*\(?\w\W*$)|\s*+$|(?=\s+\(?\w[).]*$|\s+\(\w\)))\s*+",
    re.IGNORECASE,
)
KEY_AT_THE_END = re.compile(
    r"(?<=\s)[(\[]?(?:Correct )?(?:Answer|ANSWER|Ans|ANS)[:.] ?\(?[A-Ka-h1-5]\)?[.\]]?$"
)
NUMBER_AT_THE_END = re.compile(r"(?<=\s)(?:Question |QUESTION |Q)\d{1,4}:$")  # of the question under it
KEY_HEADING = re.compile(
    r"\W*+(?:[\w'’ ]{1,60}[-–—:]\s*|(?:[\w'’]+ ){1,6}(?=answer key))?"
    r"(?:(?:teacher['’]?s?|correct|test|quiz|exam|show|suggested|model)\s+)?"
    r"(?:answers?(?:\s+(?:keys?|sheet))?|keys?|solutions?|mark(?:ing)? (?:scheme|guide)"
    r"|scoring key|ответы|ключи?"
    r"|respuestas|soluciones|réponses|corrigé|lösungen|antworten|gabarito|respostas|risposte"
    r"|soluzioni|odpowiedzi"
    r"|cevap anahtarı|đáp án|kunci jawaban|(?:参 ?考 ?)?答 ?案|解答|정답)"
    r"(?:\s+(?:(?:and|&|with) (?:explanations?|rationales?|solutions)|(?:for|to) [\w ]{1,30}))?"
    r"(?:\s*\([^()]*\)|\s*[-–—:] [^\d.?][^.?]{3,60}$)?(?:\s*[:：】]\s*+(?=\W?\w?\d)|\W*$)",
    re.IGNORECASE,
)
LOOKS_LIKE_KEYS = re.compile(
    r"(?:\b(?i:answer|ans)|ANS)\s?[:=]\s?\(?[A-Ea-e]\)?\.?$|(?:\b\d{1,3}[.):-]? ?[A-E]\b[\s,;|]*+){3}"
)
NO_KEY = re.compile(
    r"[_.…?\s-]*$|[_.…]{4}[_.…\s\d]*$|(?:answer )?not (?:available|given yet|provided|known)\b|TBD$",
    re.IGNORECASE,
)
FEEDBACK = re.compile(
    r"[^\w\s]{0,2}\s?(?:explanations?|rationale|feedback|reason(?:ing)?|justification|solution|evidence"
    r"|why(?: (?:the )?other[\w ]{1,30})?"
    r"|пояснение|explicación|explication|erklärung|giải thích|pembahasan"
    r"|解析|解説)(?:\s?[-–:：】]\s*+|$)|\.\.\. ",
    re.IGNORECASE,
)
# What a test bank records about a question.
REMARK = re.compile(
    r"\W{0,2}(?:question )?(?:hint|points?|pts|marks?|type|title|difficulty|dif|ref|reference"
    r"|obj|top|objective|standard|skill"
    r"|topic|level|nat|sta|msc|bloom['’]?s?)\W{0,2}:|[(\[]?\d{1,2} (?:marks?|points?|pts)\.?[)\]]?$",
    re.IGNORECASE,
)
EXPLAINS = re.compile(
    rf"because\b|this is (?:because|correct)|(?:option|choice) \(?[A-K]\b|\(?[A-K]\)? is (?:in)?correct"
    rf"|(?:according to )?the {_TEXT} (?:says|states|tells|mentions|explains)|see (?:paragraph|line)",
    re.IGNORECASE,
)
NAMES_AN_OPTION = re.compile(r"\b(?:[Oo]ption|[Cc]hoice) \(?[A-E]\)? is\b|[A-E]选?项")
FORM_FIELD = re.compile(r"\w\s*+[:：]\s*+[_.…]{5}")
TRUE_OR_FALSE = re.compile(
    r"[(\[]?\b(?:true\s*+(?:/|or|,)?\s*+false|T ?/ ?F)\b[?:.)\]]{0,2}\s*+", re.IGNORECASE
)
MARKS = re.compile(r"\d{1,2} (?:marks?|points?|pts)", re.IGNORECASE)
# A line of a stem that is no part of what it asks.
ONLY_A_PROMPT = re.compile(
    rf"\(?(?:select (?:all that apply|one(?: or more)?)|options|choices|question|{MARKS.pattern})[.:]?\)?",
    re.IGNORECASE,
)
VERDICTS = (("true", "false", "not given"), ("yes", "no", "not given"), ("true", "false"))

GIVEN_TEXT = re.compile(
    r"(?:(?:reading )?passage(?: \d+| \(\w+\))?|text|context|story):\s*+(?=\S)", re.IGNORECASE
)
_ORDINAL = r"(?:\d+|[IVX]+|[Ⅰ-Ⅹ]|[A-H]|one|two|three|four|five|six)\b"
PASSAGE_HEADING = re.compile(
    r"(?-i:[A-H])$|"
    rf"\W*(?:(?:reading )?(?:passage(?: text)?|text[eo]?|story|selection|article|poem|extract|текст)"
    r"|reading(?= \d))"
    rf"(?: #?{_ORDINAL}|\d+)?(?:[^\w?]*$(?<![a-z]{{4}}\.)|\s*[-–—:.(|].{{1,80}}(?<![.?!])$)",
    re.IGNORECASE,
)
FIRST_PASSAGE_HEADING = re.compile(r"(?:\D* )?(?:A|1|I|[Oo]ne)\b")  # of those that match the above
SECTION_HEADING = re.compile(
    r"\W*(?:part|section|unit|exercise|task|set|module|session|(?:sample |practice )?(?:test"
    r"|paper)|teil|parte|часть)"
    rf"\s+{_ORDINAL}[^?]{{0,100}}(?<![a-z]\.)$",
    re.IGNORECASE,
)
_QUESTION_RANGE = re.compile(
    r"\b(?:questions?|items?|nos?\.|q\.?|directions?)\s*(?:from |nos?\. ?)?\(?(\d{1,4})"
    r"(?:\s*(?:[-–—~]|to|through|and|&)\s*Q?(\d{1,4}))?",
    re.IGNORECASE,
)
_CUE = re.compile(
    r"(?:(?:directions?|instructions?)\b[^:]{0,30}:\s*)?(?:(?:please|now|first|carefully),? )?"
    rf"(?:(?:read|study|look at|refer to)\b[^.?!\"“]{{0,40}}?\b{_TEXT}\b"
    r"|(?:read|use)\b[^?]{0,160}?\banswer\b[^.?]{0,40}?\bquestions?"
    r"|base your answers? to"
    r"|(?:the )?(?:next \w+ |following )?(?:questions?|items?)\b[^.?]{0,30}?"
    r"\b(?:(?:are|is) (?:based on|about)|refers? to|relates? to)\b(?![^.]*heard)"
    rf"|you are going to read|in the following {_TEXT}\b[^.]{{0,40}}blanks"
    r"|прочита[йи]|прочти|lee\b.{0,30}texto|lea\b.{0,30}texto|leia\b|lis(?:ez)? le texte"
    r"|lies\b.{0,20}text|lesen sie"
    r"|leggi\b|đọc\b.{0,20}(?:đoạn|văn|bài)|bacalah|阅读下)",
    re.IGNORECASE,
)
DIRECTIONS = re.compile(
    r"\W*(?:general |test )?(?:directions?|instructions?)\b(?:[^.]{0,30}[:：]|\W*$)", re.IGNORECASE
)
_INSTRUCTION = re.compile(
    r"(?:\w{1,3}[.)] |[-•] )?(?:(?:please|now|then|carefully|first),? )?(?:(?:for|in) (?:each"
    r"|questions?|the (?:given|following))\b[^.,]{0,40}, )?"
    r"(?:read|choose|circle|select|answer|tick|pick|mark|identify|indicate|use|write|fill in"
    r"|complete|shade|underline"
    r"|record|attempt|match|decide|put|find)"
    r"(?= (?:the|an?|your|each|all|one|only|these|this|which|whether|if|true|from|out|any|two|in"
    r"|questions?)\b)[^.?!]{0,90}?"
    r"\b(?:answers?|questions?|passages?|options?|choices?|alternatives?|statements?|blanks?|true or false"
    r"|(?:correct|best|right) (?:letter|word|one|response)|for each|each of the following|the following)\b"
    r"|(?:questions?|items?)\s+\d+\s*(?:[-–]|to|through|and)\s*\d+\b"
    r"|do the following statements|in boxes \d"
    r"|each (?:question|item)|you (?:will )?have \d+ minutes|this (?:test|quiz|exam)\b|time(?: allowed)?:"
    r"|[^.]{0,60}(?:(?-i:ANSWER SHEET)|[小大]题|答题卡|试题|试卷|注意事项)",
    re.IGNORECASE,
)
_ENDS_BY_ASKING_TO_CHOOSE = re.compile(
    r"\. (?:Choose|Select|Circle|Pick|Find out) the (?:\w+ ){0,2}(?:answer|option|alternative|word)[^.]*\.?$"
)
_EXAM_WORDS = re.compile(
    r"\b(?:test|exam|quiz|question|answer|mark(?=s\b)|points|penalt|guess|minutes|pencil|ink\b"
    r"|phone|calculator"
    r"|invigilat|proctor|booklet|paper|sheet|cheat|candidate|submit|score|dictionar|device"
    r"|instruction|directions|choice"
    r"|вопрос|ответ|минут|балл|pregunta|respuesta|minut|examen|réponse|frage|antwort|prüfung"
    r"|câu hỏi|trả lời|phương án)",
    re.IGNORECASE,
)
_ADDRESSES_THE_READER = re.compile(
    r"\b(?:your?|must|please|do not|no \w+(?: \w+)? (?:is |are )?(?:allowed|permitted)"
    r"|not (?:allowed|permitted)"
    r"|each (?:question|correct)|all questions|this (?:test|quiz|exam|paper|section)|good luck"
    r"|вам|вас|usted|debes?|vous|sie|thí sinh)\b"
)
_NARRATES = re.compile(r"\b(?:was|were|had|said|he|she|I(?![.:)]))\b")
TEST_TITLE = re.compile(
    r"\b(?:quiz|test|exam(?:ination)?|worksheet|assessment|paper|comprehension|multiple.choice"
    r"|mcqs?|questions"
    r"|grade \d|class \d|marks|minutes)\b",
    re.IGNORECASE,
)
_ASKS = re.compile(r"""[?？؟]|_{2}|(?:[:：—_…]|\.\.\.|\s-)\W{0,3}$""")
_SETS_A_TASK = re.compile(
    r"(?:explain|describe|write|discuss|give|list|name|define|compare|summari[sz]e|state|identify"
    r"|find|complete"
    r"|what|why|how|who|which)\b|.*[(\[]\d+(?: marks?| points?)?[)\]]$",
    re.IGNORECASE,
)
NAMES_THE_TEXT = re.compile(
    r"\b(?:passage|text|story|article|selection|poem|extract|excerpt|paragraph|author|writer"
    r"|narrator|underlined|lines? \d)",
    re.IGNORECASE,
)
NEEDS_A_PASSAGE = re.compile(
    r"\b(?:(?:the|this) (?:passage|story|poem|extract|excerpt)|(?:according to|of) the (?:text|article)"
    r"|paragraph \d)\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"[\u3040-\u9fff]{2}|[^\W\d_]{3,}")
_LONGEST_INSTRUCTION = 500  # characters


def asks(text: str) -> bool:
    return bool(_ASKS.search(text[-400:]))


def sets_a_task(text: str) -> bool:
    """Whether it could be an open question."""
    return bool(text.endswith(("?", "？")) or "__" in text or _SETS_A_TASK.match(text[:300]))


def is_cue(text: str) -> bool:
    """Whether it announces a passage, as "Questions 6 to 9 are based on this text" does."""
    return bool(_CUE.match(text[:300]))


def opens_a_part(text: str) -> bool:
    """Whether it is a heading, a cue, an instruction, or a line drawn across the page."""
    start = text[:300]
    phrases = (PASSAGE_HEADING, SECTION_HEADING, DIRECTIONS, GIVEN_TEXT, _CUE, _INSTRUCTION)
    return any(phrase.match(start) for phrase in phrases) or not start.strip("-_=* ") or is_heading(start)


def question_range(text: str) -> range | None:
    found = max(_QUESTION_RANGE.finditer(text[:300]), key=lambda found: bool(found[2]), default=None)
    if found is None or not (found[2] or found.start()):  # a line's own number
        return None
    return range(int(found[1]), int(found[2] or found[1]) + 1)


def first_of_a_range(text: str) -> int | None:
    """The 6 of a line that starts as "Câu 6-9:" does, in any language."""
    found = re.fullmatch(r"[^\W\d]+ (\d{1,4}) ?[-–] ?\d{1,4}:.{0,150}", text)
    return int(found[1]) if found else None


def is_instruction(text: str) -> bool:
    if len(text) > _LONGEST_INSTRUCTION:
        return False
    return bool(
        _INSTRUCTION.match(text) or (_ENDS_BY_ASKING_TO_CHOOSE.search(text) and not _NARRATES.search(text))
    )


def is_rules(text: str) -> bool:
    """Whether it tells candidates how to sit the test."""
    start = text[:1500]
    if not _ADDRESSES_THE_READER.search(start.lower()) or len(_NARRATES.findall(start)) > len(start) // 250:
        return False
    exam_words = [word.lower() for word in _EXAM_WORDS.findall(start)]
    needed = 1 if len(start) < 80 else 2
    return len(set(exam_words)) >= needed and len(exam_words) >= start.count(" ") / 25


def sentences_in(text: str) -> int:
    return count_stops(text[:2000])


def topic_words(text: str) -> set[str]:
    """The starts of a text's content words. Chinese and Japanese give pairs of characters."""
    found = set(_WORD.findall(text.lower())).difference(STOP_WORDS)
    return {word[:5].removesuffix("s") for word in found}
