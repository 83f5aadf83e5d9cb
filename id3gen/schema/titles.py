"""What a column's name says that it holds. That only ever confirms what its values suggest."""

import re
from enum import Enum

from id3gen.model.cells import fold

_NUMBER = "(no|nr|num|number)"
_ROLE = (
    "(customer|client|applicant|borrower|patient|student|employee|person|user|member|contact|owner"
    "|manager|agent|rep|salesperson|officer|doctor|teacher|driver|author|holder|passenger|guest"
    "|assignee|kunde|mitarbeiter|cliente|klient|клиент|客户|担当者)"
)
# What follows one of these only qualifies the subject: sales to date, date of birth.
_QUALIFIER = re.compile(r" (to|on|per|by|of|in|at|for|from|since|until|with|without)( .*)?$")


class Subject(Enum):
    """Patterns over a name's words, in lower case with one space between them."""

    ID = r"(.* )?(id|uuid|guid)|(row|customer|user)id|.*(序号|编号|学号|工号|账号|卡号)"
    SERIAL = rf"(.* )?({_NUMBER}|key|code)|id .*|index|idx|row|serial|unnamed \d+|"
    CODE = (
        rf"(.* )?(zip|(zip|post|postal) ?code|plz|(account|acct|card) {_NUMBER})|.*(邮编|邮政编码)"
    )
    DATE = r"(.* )?(date|datetime|timestamp|datum|fecha)|date .*|created|updated|dob|.*日期"
    PHONE = (
        rf"((.* )?((tele|cell)?phone|tel|fax|tel[eé]fon[eo]?|téléphone|телефон)|mobile|contact)"
        rf"( ?{_NUMBER}|nummer)?( \d)?|.*(电话|手机号?|電話番号|전화번호)"
    )
    PERSONAL_NAME = (
        rf"(.* )?((first|last|middle|given|family|maiden|full|sur|fore|nick|vor|nach|{_ROLE}) ?name"
        r"|apellidos?|prénom|prenom|cognome|sobrenome|achternaam|voornaam|nazwisko|imię|soyad[ıi]?"
        r"|фамилия|фио|имя|이름|성명)|.*(姓名|名字|氏名)"
    )
    PERSON = (  # or perhaps a thing
        rf"(.* )?({_ROLE}|account)( ?id| {_NUMBER}| code)?|name|nom|nombre|nome|naam|namn|navn|名前"
    )
    NAMESAKE = (  # things that are often named after people
        r"(.* )?(branch|store|shop|street|station|city|town|county|school|hospital|company|employer"
        r"|supplier|vendor|merchant|brand|product|model|plan)( name)?"
    )


def is_about(name: str, *subjects: Subject) -> bool:
    """Whether a column's name has one of some subjects.

    >>> is_about("DateOfBirth", Subject.DATE), is_about("sales_to_date", Subject.DATE)
    (True, False)
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    words = _QUALIFIER.sub("", " ".join(re.findall(r"[^\W_]+", fold(spaced))))
    return any(re.fullmatch(subject.value, words) for subject in subjects)
