"""Function words of Russian, Lithuanian and English, and the courtesies of a ticket. The lists are model-written."""

import re

_ENGLISH = """
a about above across after again against all almost along already also although always am among an and another any
anyone anything are aren around as at be because been before being below between both but by can cannot could couldn d
dear did didn do does doesn doing don done down during each either else even ever every few for from further get gets
getting got had hadn has hasn have haven having he hello her here hers herself hi him himself his how however i if in
into is isn it its itself just let like ll m many may me might mine more most mr mrs much must my myself neither never
no nor not now of off often on once one only onto or other others our ours ourselves out over own per please quite
rather re really s said same say says shall she should shouldn since so some someone something still such t than thank
thanks that the their theirs them themselves then there these they this those though through thus to too toward towards
under until up upon us ve very via was wasn we well were weren what when where whether which while who whom whose why
will with within without won would wouldn yes yet you your yours yourself
"""
_RUSSIAN = """
а без более больше будет будем будут буду бы был была были было быть в вам вас ваш ваша ваше ваши ведь весь во вот все
всего всегда всем всех всю вся вы где да даже два две для до добрый другие других другой его ее ей ему если есть еще же
за затем зачем здесь здравствуйте и из или им именно их к как какая какие каких какой ко когда кого кому конечно которая
которого которое которой котором которому которую которые который которым которыми которых кроме кто куда ли либо лишь
между меня менее мне много мной мог могли могу могут мое моего моей моем может можно мои мой мою моя мы на над надо нам
нас наш наша наше нашей наши наших не него нее ней нельзя нем нему несколько нет ни нибудь ним ними них ничего но ну
нужно о об один одна однако одной около он она они оно от очень перед по под подскажите пожалуйста пока после потом
потому почему почти поэтому при про против раз с сам сама сами свое своего своей своем свои своим своих свой свою себе
себя сейчас сколько со спасибо среди та так такая также такие таких такое такой там те тебе тебя тем теперь тех то тогда
того тоже той только том тому тот три тут ты у уж уже хотя чего чем через что чтобы эта эти этим этих это этого этой
этом этому этот эту я
"""
_LITHUANIAN = """
ačiū anot ant apie ar arba aš be bei bent bet beveik bus būna būti būtų buvau buvo čia dabar dar daug daugiau dėl du dvi
esame esu gal gali galima galiu gana į iki ir iš ją jai jais jam jame jas jau jei jeigu ji jį jie jiems jis jo jog joje
jokių jos ją juk jums juo juos jų jūs jūsų ką kad kada kadangi kai kaip kam kartu kas kiek kita kitas kiti kito kitų
kitus ko kodėl kokia kokie kokių koks kol kuo kur kuri kurį kuria kurią kuriame kurias kurie kuriems kurio kurioje
kurios kuris kurių kuriuo kuriuos laba labai labas lyg man mane mano mes metu mums mus mūsų ne nebus nebuvo negali
negaliu negu nei nėra nes net nieko nors nuo o pagal pas pasak pat pati pats per po prašau prie prieš reikia sakė sau
save savo su sveiki ši šį šia šią šiame šias šie šio šioje šios šis šių šiuo ta tą tačiau tad tada tai taigi taip tam
tarp tas tau tavo ten tie tiek tik tikrai to todėl tokia tokie toks tos tu tų tuo turėtų turi turiu už vėl viena vienas
vieną virš vis visa visą visada visi viską viskas visų yra
"""

STOP_WORDS = {"en": _ENGLISH.split(), "ru": _RUSSIAN.split(), "lt": _LITHUANIAN.split()}
ALL_STOP_WORDS = frozenset(word for words in STOP_WORDS.values() for word in words)

_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W_\u3040-\u9fff]+")


def content_words(text: str) -> int:
    """Roughly how many of a text's words are no stop words."""
    return sum(word not in ALL_STOP_WORDS for word in _WORD.findall(text.lower()))
