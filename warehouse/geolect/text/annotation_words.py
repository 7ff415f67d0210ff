"""The word lists with which `annotations` tells an annotation from speech in brackets."""

from itertools import product

# Words that mark an annotation in brackets of any type, including parentheses.
EVENT_WORDS = """
    laugh laughs laughing laughter chuckles chuckling giggles giggling cough coughs coughing sighs
    sighing sniffs sneezes inhales exhales whispers whispering mumbles mumbling clears applause
    pause pauses silence inaudible unclear unintelligible incomprehensible indistinct illegible
    untranscribed crosstalk unk sic
    lacht lachen lachend gelächter hustet husten räuspert räuspern seufzt beifall unverständlich unv
    unleserlich durchgestrichen fehlt
    gelach hoest kucht pauze onverstaanbaar onleesbaar
    rire rires tousse soupir applaudissements incompréhensible illisible
    risa risas ríe tose pausa aplausos ininteligible ilegible
    riso risos inaudível ininteligível incompreensível risata risate incomprensibile
    latter kremting uforståelig uklart skratt skrattar ohörbart
    смех смеется смеётся кашель пауза неразборчиво нрзб аплодисменты smijeh smeh śmiech smích
    笑 爆笑 苦笑 泣 笑声 掌声 咳 หัวเราะ
"""
# Words that mark an annotation in brackets other than parentheses, where they may be prose.
NOTE_WORDS = """
    noise noises sound sounds music background breath breathes breathing throat door phone rings
    ringing slams barks barking nods cries crying sings singing overlap overlapping interruption
    recording tape name redacted anonymised anonymized deleted removed note comment gap foreign
    sil sp spn vocalized pic photo image video sticker edit doge
    geräusch geräusche musik anmerkung anm kommentar lesbar bearbeiten
    geluid muziek bruit musique modifier ruido música editar ruído rumore musica шум музыка
"""
# Response tokens, pronouns of the first and second person, and English function words. They are
# frequent in overlapping speech and rare in notes.
SPEECH_WORDS = """
    yeah yes yep no oh ah uh um er erm mm mhm mmhm hm hmm huh okay ok right well really so
    i me my we us our you your it that the and but was is what
    ja nein nee ne genau doch äh ähm ach also ich mir mich du dir dich wir uns
    ik jij je wij oui ouais non euh ben voilà tu nous vous moi
    sí si claro vale bueno pues yo sim não eu você sì io jeg jag nei nej vi
    да нет ну угу ага я ты мы вы
"""

_MISSING_TEXT_TEMPLATES = [
    (
        ["", "satz", "dieser satz", "der satz", "rest", "ende", "antwort", "text"],
        ["nicht vorhanden", "nicht übersetzt", "wurde nicht übersetzt"],
    ),
    (["satz", "dieser satz", "der satz", "antwort", "text"], ["fehlt", "unleserlich"]),
    (["", "sentence", "answer"], ["not translated", "not transcribed", "not elicited"]),
    (["sentence", "answer", "text"], ["missing", "not recorded", "not available", "illegible"]),
    (["", "zin"], ["niet vertaald"]),
    (["zin", "antwoord"], ["ontbreekt"]),
    (["phrase", "réponse"], ["manquante", "non traduite"]),
]
# Editors' notes that replace a text. They are annotations even without brackets.
MISSING_TEXT_NOTES = [
    " ".join(words) for template in _MISSING_TEXT_TEMPLATES for words in product(*template)
]
