"""The usual names of the columns that hold a document's fields, in the languages that help desks export in.

Names are separated by commas, and are compared without case, spacing, punctuation or diacritics.
"""

ISSUE_KEY = (
    "issue key, work item key, ключ проблемы, ключ задачи, ключ запроса, clave de incidencia, clave de la incidencia, "
    "vorgangsschlüssel, clé de ticket, clé du ticket, clé de demande, chave da item, chave do item, "
    "chave da pendência, chave do problema, chiave ticket, chiave del ticket, chiave richiesta, issuecode, "
    "issuesleutel, klucz zgłoszenia, klíč požadavku, klíč problému, kľúč problému, ärendenyckel, sagsnøgle, "
    "saksnøkkel, asian avain, ügy kulcsa, feladat kulcsa, cheie problemă, kayıt anahtarı, ключ завдання, 課題キー, "
    "问题关键字, 事务密钥, 事务关键字, 議題索引鍵, 이슈 키"
)
SUMMARY = (
    "resumen, zusammenfassung, résumé, resumo, riepilogo, sommario, samenvatting, podsumowanie, souhrn, shrnutí, "
    "súhrn, sammanfattning, opsummering, oversigt, sammendrag, yhteenveto, kokkuvõte, samantekt, összefoglalás, "
    "összegzés, rezumat, özet, підсумок, tóm tắt, สรุป, 要約, 概要, 摘要, 요약, kurzbeschreibung, description courte, "
    "brève description, descripción breve, descrição resumida"
)
"""What Jira and ServiceNow call the title."""

# For each field, groups of names from the most specific to the least. Two columns of one group are ambiguous.
# Other languages rank below English, Russian and Lithuanian, so that a translated copy of a column is no rival to it.
GROUPS = {
    "id": (
        ISSUE_KEY,
        "id, ид",
        "ticket number, ticket#, ticket no, ticket nr, tn, case number, incident number, issue number, "
        "request number, номер обращения, номер заявки, номер тикета, номер запроса, № обращения, № заявки, "
        "užklausos nr, užklausos numeris, kreipinio nr, kreipinio numeris, bilieto nr, bilieto numeris",
        "ticket id, case id, incident id, issue id, bug id, request id, conversation id, document id, doc id, "
        "id обращения, id заявки, id тикета, идентификатор, užklausos id, kreipinio id, identifikatorius",
        "article id, post id, news id, message id, question id, uuid, guid",
        "number, #, №, nr, no, номер, numeris",
        "key, ключ, sys id",
        "№ п/п, eil. nr",
        "url, permalink, ссылка, nuoroda",
        "clave, schlüssel, clé, chave, chiave, sleutel, klucz, klíč, nyckel, キー, 关键字, 키",
        "identifiant, identificador, identificativo, identyfikator, kennung, ticketnummer, nummer, número, numer, "
        "číslo, チケットid, 工单id, 编号, 티켓 id",
    ),
    "title": (
        "subject, ticket subject, email subject, case subject, заголовок, antraštė, "
        "тема обращения, тема заявки, тема письма, užklausos tema, kreipinio tema",
        "title, headline, ticket title, issue title, article title, post title, заголовок новости",
        "тема, tema",
        "название, наименование, pavadinimas",
        "summary, short description, краткое описание, резюме, santrauka, trumpas aprašymas",
        "asunto, betreff, sujet, objet, assunto, oggetto, onderwerp, temat, předmět, ämne, emne, aihe, teema, tárgy, "
        "subiect, konu, θέμα, subjek, chủ đề, หัวเรื่อง, 件名, 主题, 主旨, 제목, الموضوع, נושא",
        "título, titel, titre, titolo, tytuł, název, tittel, otsikko, titlu, başlık, τίτλος, judul, tiêu đề, назва, "
        "タイトル, 題名, 标题, 標題",
        f"short desc, {SUMMARY}",
    ),
    "text": (
        "text, текст, tekstas",
        "description, body, content, message, full text, page content, ticket description, ticket text, "
        "ticket body, issue description, issue body, problem description, article text, article body, "
        "message body, message text, email body, post content, описание, содержание, сообщение, "
        "текст обращения, текст заявки, текст сообщения, текст письма, текст новости, текст статьи, текст вопроса, "
        "описание проблемы, описание заявки, описание обращения, содержание обращения, суть обращения, "
        "aprašymas, aprašas, turinys, žinutė, pranešimas, užklausos tekstas, užklausos aprašymas, "
        "problemos aprašymas, kreipinio tekstas, straipsnio tekstas",
        "question, вопрос, klausimas",
        "description text, body text, plain body, text body, content text, selftext, contents",
        "body html, html body, content html",
        "details, query, request, inquiry, complaint, problem, article, article tree, abstract, обращение, запрос, "
        "заявка, проблема, статья, новость, užklausa, kreipinys, problema, straipsnis",
        "descripción, beschreibung, descrição, descrizione, beschrijving, omschrijving, opis, popis, beskrivning, "
        "beskrivelse, kuvaus, kirjeldus, lýsing, leírás, descriere, açıklama, опис, περιγραφή, deskripsi, mô tả, "
        "คำอธิบาย, 説明, 描述, 說明, 설명, الوصف, תיאור",
        "texto, texte, testo, tekst, inhalt, contenido, contenu, conteúdo, contenuto, treść, mensaje, nachricht, "
        "mensagem, messaggio, pregunta, frage, pergunta, domanda, vraag, pytanie, 本文, 内容, 내용, long desc, cooked",
    ),
    "answer": (
        "answer, ответ, atsakymas",
        "reply, response, solution, agent reply, agent response, answer text, resolution notes, resolution note, "
        "close notes, текст ответа, ответ оператора, ответ поддержки, atsakymo tekstas",
        "resolution, решение, sprendimas",
        "respuesta, antwort, réponse, resposta, risposta, antwoord, odpowiedź, odpověď, svar, vastaus, válasz, "
        "răspuns, yanıt, cevap, відповідь, απάντηση, 回答, 答案, 답변",
    ),
    "date": (
        "date, дата, data",
        "created, created at, created on, created time, created date, date created, creation date, create time, "
        "create date, creation time, created utc, ticket created, ticket created date, дата создания, создано, "
        "создан, создана, время создания, дата обращения, дата заявки, sukurta, sukūrimo data, užklausos data",
        "published, published at, published date, date published, publish date, publication date, pub date, "
        "post date, дата публикации, опубликовано, paskelbta, paskelbimo data, publikavimo data",
        "opened, opened at, open date, date opened, date time opened, submitted, submitted at, received, "
        "received at, date received, дата регистрации, дата поступления, registracijos data, gavimo data, gauta",
        "datetime, timestamp, date and time, дата и время, дата/время, data ir laikas",
        "sys created on, requested, time, время, laikas",
        "creation ts, opening date, creada, creado, creado el, fecha de creación, erstellt, erstellt am, erstelldatum, "
        "erstellungsdatum, création, créé, créée, créé le, date de création, criado, criada, criado em, "
        "data de criação, creato, creata, creato il, creati, data di creazione, aangemaakt, gemaakt, aangemaakt op, "
        "utworzono, utworzone, data utworzenia, vytvořeno, vytvorené, skapad, skapat, oprettet, opprettet, luotu, "
        "loodud, stofnað, létrehozva, creat, oluşturuldu, oluşturulma tarihi, створено, дата створення, dibuat, "
        "đã tạo, 作成日, 作成日時, 已创建, 创建日期, 创建时间, 已建立, 建立日期, 생성일, 만듦",
        "date d'ouverture, fecha de apertura, data de abertura, data di apertura, eröffnungsdatum, дата открытия, "
        "data otwarcia, solicitado, angefragt, demandé, richiesto, aangevraagd, запрошено, reported, "
        "creation, opening, создания, открытия, регистрации, поступления, creación, apertura, ouverture, sukūrimo",
        "fecha, datum, dato, päivämäärä, tarih, ημερομηνία, 日付, 日期, 날짜",
    ),
}

RECORD_WORDS = (
    "ticket, issue, incident, case, request, bug, problem, topic, inc, заявки, обращения, тикета, запроса, инцидента, "
    "проблемы, задачи, užklausos, kreipinio, incidento, problemos, incidencia, solicitud, problema, caso, vorgang, "
    "vorgangs, anfrage, tickets, demande, problème, chamado, solicitação, richiesta, zgłoszenia, požadavku"
)
"""Words for the record itself, which add nothing to a name: `Incident title` is `Title`."""

LINKING_WORDS = "of, the, de, del, la, du, da, do, di, della, des, der, van"

ATTRIBUTE_WORDS = (
    "id, type, kind, category, class, status, state, code, count, number, length, size, format, language, lang, "
    "encoding, url, link, source, channel, author, by, date, time, at, score, rating, template, file, sla, job, "
    "project, product, organization, company, group, department, user, contact, parent, epic, sprint, due, "
    "тип, вид, категория, статус, код, номер, количество, язык, источник, канал, автор, дата, время, срок, оценка, "
    "проекта, товара, организации, отдела, tipas, kategorija, būsena, kodas, numeris, kalba, data, tipo, typ, estado, "
    "last, account, area, proyecto, projeto, projet, projekt, progetto"
)
"""Words which show that a longer name is about something else: `Message type` and `Job title` hold no text."""
