"""Parse tier names into a layer, such as `tx` or `gloss`, and a speaker."""

import re

WORD_LAYERS = [
    "words",
    "word",
    "wörter",
    "wort",
    "mots",
    "palabras",
    "woorden",
    "tokens",
    "ort-mau",
]
SPEAKER_LAYERS = {
    "speaker",
    "speakers",
    "spk",
    "who",
    "sprecher",
    "spreker",
    "locuteur",
    "hablante",
}
# In priority order. The empty layer is that of a tier whose name is only a speaker.
SPEECH_LAYERS = [
    *[
        "ortho",
        "orth",
        "orthography",
        "orthographic",
        "ort",
        "tx",
        "txt",
        "text",
        "transcription",
        "transcript",
    ],
    *[
        "transkript",
        "transkription",
        "transcripción",
        "utterance",
        "utterances",
        "speech",
        "v",
        "phrase",
        "phrases",
    ],
    *("sentence", "sentences", "", "default", *WORD_LAYERS, "ipa", "phonetic"),
]
_LABEL_LAYER_REGEX = re.compile(
    r"ref|id|segnum|phon(?:[eoè].*|s)?|segments?|syll.*|tones?|tobi|pitch|stress|prosody|vowels?"
    r"|mau|kan|mas|[ux]?pos|ps|tags?|lemmas?|mb|morph.*|ge|gl|gls|msa|gloss.*|ft.?|transl.*|lit"
    r"|übersetzung|tradu[cçz].*|vertaling|norm(?:ali[sz].*)?|standard|english|comments?"
    r"|kommentare?|commentaires?|comentarios?|notes?|nt|remarks?|noises?|gest(?:ure|ik|e)s?|gaze"
    r"|events?|nv|non-?verbal|topics?|thema|tasks?|aufgabe|activity|style|genre|sections?|labels?"
    r"|conditions?|trials?|items?|stimul(?:us|i)|prompts?|variables?|codes?|coding|language|misc"
    r"|markers?|bookmarks?|chapters?|scenes?|episodes?"
)


def is_label_layer(layer: str) -> bool:
    """Return whether `layer` is a usual name for annotations that are not speech."""
    return layer not in SPEECH_LAYERS and bool(_LABEL_LAYER_REGEX.fullmatch(layer))


def parse_tier_name(name: str, participant: str) -> tuple[str, str] | None:
    """Return the layer and speaker of a tier name such as ortho@A, 'A (words)' or 'A [v]'.

    Return None if `name` contains no layer.
    """
    if "@" in name:
        layer, _, speaker = name.partition("@")
        return layer.lower(), participant or speaker
    if _is_layer_name(name) and name != participant:
        return name.lower(), participant
    for delimiter in re.finditer(r"[ _:(\[-]+", name):
        prefix, suffix = name[: delimiter.start()], name[delimiter.end() :].rstrip("])")
        for layer, speaker in ((suffix, prefix), (prefix, suffix)):
            if speaker == participant or (
                (len(layer) > 2 or "[" in name) and _is_layer_name(layer)
            ):
                # FLEx appends the annotation type, as in A_phrase-gls-en.
                components = re.split("[-_]", layer.lower())
                return next(
                    filter(is_label_layer, components), components[0]
                ), participant or speaker
    return None


def _is_layer_name(name: str) -> bool:
    return bool(name) and (name.lower() in SPEECH_LAYERS or is_label_layer(name.lower()))
