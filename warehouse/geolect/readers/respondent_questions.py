"""Detect the questions of a form that ask about the respondent and not about language."""

import re
from collections.abc import Collection

from geolect.text.names import fold_name


def _compile_phrases(phrases: str) -> re.Pattern[str]:
    """Compile comma-separated `phrases`. One that ends in * may be followed by further letters."""
    patterns = (
        re.escape(fold_name(phrase)) + ("" if phrase.endswith("*") else r"\b")
        for phrase in phrases.split(",")
    )
    return re.compile(rf"\b(?:{'|'.join(patterns)})")


_LANGUAGE_QUESTION_REGEX = _compile_phrases(
    "call,say,pronounce,word,words,term,rhyme*,sentence,translate,address a,refer to,greet,nenn*,"
    "sagen,sagst,sagt,wort,satz,bezeichn*,ausdruck,noem*,zeg*,woord,appelez,appelles,dites,dis,"
    "mot,prononc*,llamas a,llama a,dices,dice,palabra,chiami,dici,parola,chama,diz,palavra,"
    "называ*,говорите,слово"
)
_PLACE_QUESTION_REGEX = _compile_phrases(
    "grow up,grew up,hometown,home town,where do you live,where are you from,do you come from,"
    "where were you,which town,what town,which city,what city,you live in,currently live,"
    "birthplace,place of birth,place of residence,aufgewachsen,wohnort,heimatort,geburtsort,"
    "herkunftsort,wo wohn*,wo leb*,woher komm*,welchem ort,welcher stadt,opgegroeid,woonplaats,"
    "geboorteplaats,waar woon*,grandi,où habit*,où viv*,quelle ville,lieu de naissance,creciste,"
    "creció,dónde vive*,de dónde,qué ciudad,lugar de nacimiento,cresciut*,dove vivi,dove abiti,"
    "quale città,cresceu,onde mora*,onde você,qual cidade,uppvuxen,växte,vokste,var bor,hvor bor,"
    "выросли,где вы живете,каком городе,miejscowoś*,出身*"
)
_ORIGIN_REGEX = _compile_phrases(
    "born,raised,you from,you live,you reside,residence,origin,your state,your region,your province,"
    "geboren,komm*,stamm*,wohn*,leben,lebst,herkunft,kom,woon*,né,née,venez,viens,habit*,origine,"
    "originaire,naciste,nació,eres,vive*,origen,appartieni,provien*,vieni,vivi,abiti,nato,nata,"
    "nasceu,mora,origem,bor,född,født,pochodzi*,mieszka*,родились,живете,откуда"
)
_RESPONDENT_QUESTION_REGEX = _compile_phrases(
    "how old,your age,age group,age range,you born,of birth,your gender,your sex,identify as,"
    "your occupation,your profession,your job,education,native language*,first language*,"
    "mother tongue,native speaker,languages do you,ethnic*,consent,agree to,your name,your email,"
    "postcode,postal code,zip code,your parents,your mother,your father,how long have you,"
    "any comments,further comments,feedback,which country,what country,which state,what state,"
    "wie alt,ihr alter,dein alter,altersgruppe,geboren,geburtsjahr,jahrgang,geschlecht,ihr beruf,"
    "dein beruf,von beruf,welchen beruf,abschluss,schulabschluss,bildung*,muttersprache,"
    "einverstanden,einwillig*,datenschutz*,postleitzahl,plz,ihre eltern,deine eltern,anmerkungen,"
    "which province,what province,quelle province,quelle région,tranche d'âge,primary occupation,"
    "bundesland,hoe oud,leeftijd,geslacht,geboortejaar,opleiding*,moedertaal,quel âge,votre âge,"
    "ton âge,naissance,votre sexe,votre genre,votre profession,langue maternelle,code postal,"
    "cuántos años,edad,nacimiento,tu género,su género,sexo,estudios,lengua materna,quanti anni,"
    "età,sesso,titolo di studio,lingua madre,quantos anos,idade,escolaridade,hur gammal,ålder,kön,"
    "hvor gammel,kjønn,wiek,ile masz lat,płeć,wykształcenie,возраст,сколько вам лет,ваш пол,"
    "образование,родной язык,yaşınız,cinsiyet*,年齢*,性別*,年龄*,性别*"
)
_RESPONDENT_HEADER_REGEX = _compile_phrases(
    "age,gender,sex,occupation,profession,alter,beruf,beroep,sexe,genre,género,genere,пол,"
    "kommentar,kommentare,commentaires,comentarios,opmerkingen"
)
_GENDER_REGEX = _compile_phrases(
    "male,female,männlich,weiblich,vrouw,homme,femme,hombre,mujer,masculino,femenino,feminino,"
    "maschio,femmina,kvinna,kvinne,kvinde,kobieta,mężczyzna,мужской,женский,erkek,kadın,男性,女性"
)
_AGE_REGEX = re.compile(r"[1-9]\d|19\d\d|20[0-2]\d|\D{0,9}\d\d ?(?:[-–+]|to|bis) ?\d{0,2}\D{0,9}")


def is_place_question(question: str) -> bool:
    """Return whether `question` asks where the respondent lives or grew up."""
    text = fold_name(question[:300])
    return bool(_PLACE_QUESTION_REGEX.search(text) and not _LANGUAGE_QUESTION_REGEX.search(text))


def is_origin_question(question: str) -> bool:
    """Return whether `question` mentions birth, residence or origin, though maybe not a place."""
    text = fold_name(question[:300])
    return bool(_ORIGIN_REGEX.search(text) and not _LANGUAGE_QUESTION_REGEX.search(text))


def is_respondent_question(question: str) -> bool:
    """Return whether `question` asks for the respondent's age, origin, consent or the like."""
    text = fold_name(question[:300])
    return not _LANGUAGE_QUESTION_REGEX.search(text) and bool(
        _RESPONDENT_QUESTION_REGEX.search(text)
        or _PLACE_QUESTION_REGEX.search(text)
        or _RESPONDENT_HEADER_REGEX.fullmatch(fold_name(re.split(r"[/\[]", question[:300])[0]))
    )


def detect_respondent_attribute(question: str, values: Collection[str]) -> str | None:
    """Return "ages" or "genders" if the distinct `values` are such, whatever the header's language."""
    if len(values) < 2 or _LANGUAGE_QUESTION_REGEX.search(fold_name(question[:300])):
        return None
    if len(values) > 2 and sum(map(bool, map(_AGE_REGEX.fullmatch, values))) >= 0.8 * len(values):
        return "ages"
    if len(values) > 8:
        return None
    gender_count = sum(bool(_GENDER_REGEX.fullmatch(fold_name(value))) for value in values)
    return "genders" if gender_count >= 2 else None
