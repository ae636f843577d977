"""The words for a password, a code and a key in the languages of Home Assistant's translations.

All are known at once, as many homes are named in another language than the one that is set.
"""

import re

from homeassistant.util import slugify

from .mask import fold

_LATIN = """kennwort passwuert wachtwoord passord lösenord adgangskode kodeord salasana salasõna
jelszó contraseña contrasenya contrasinal mot-de-passe motdepasse mdp palavra-passe senha hasło
heslo geslo lozinka slaptažodis şifre parola pasahitza pasfhocal kata-sandi mật-khẩu
clave hasłem heslem"""
_OTHER_SCRIPTS = (
    "пароль парола лозинка κωδικός סיסמה كلمة-المرور 密码 密碼 密钥 パスワード 비밀번호"
)

#: "Password" as it is spelled in an entity id or a key.
#: Swedish "lösen" is a common verb in German, so it counts only in a name.
PASSWORD_IN_NAMES = frozenset(map(slugify, f"{_LATIN} {_OTHER_SCRIPTS} lösen".split()))
#: The same in folded text, with and without its accents.
PASSWORD_IN_TEXT = frozenset(
    spelled.replace("-", " ").replace("_", " ")
    for word in _LATIN.split()
    for spelled in (fold(word), slugify(word))
) | {"palavra-passe"}
#: The same in other scripts, with whatever ending.
PASSWORD_IN_OTHER_SCRIPTS = re.compile(
    r"(?i)(?:парол|лозинк|κωδικ|סיסמ)\w*+|كلمة المرور|密码|密碼|密钥|パスワード|비밀번호"
)

#: Patterns for names and folded text, which has `?` for an accented letter.
CODE = r"codes?|k[oó?]{1,2}d(?:[aeuy]|as|en|ja)?|c[oó?]d(?:i|igo|ice)?"
FAULT = (
    r"fehler\w*|st(?:oe?|[ö?])rung\w*|erreur|erro(?:re)?|fout\w*|storing\w*|fe[ij]?l(?:kod\w*)?"
    r"|b[lł?]{1,2}[aeęą?]?du?|chyb\w*|hiba\w*|virhe\w*|oshibk\w*|hata\w*|pocztowy|postale?"
)
KEY = frozenset(
    """cle chave chiave clau klic kluc klucz kliuch kljuc kulcs nogle nokkel nyckel sleutel
    schlussel schluessel avain anahtar anahtari raktas cheie
    llave sekret secreto segredo segreto""".split()  # noqa: SIM905
)
#: Chinese, Japanese and Korean put no space before a number or a Latin word.
UNSPACED = r"\u3000-\u9fff\uac00-\ud7af\uff00-\uffef"
#: A character that joins its neighbours into one word.
JOINING = rf"[^\W{UNSPACED}]"
