openapi: 3.0.3
info: {title: Library, version: "1"}
servers:
  - url: https://{branch}.example.test/{version}
    variables:
      branch: {default: central}
      version: {default: v2}
security:
  - token: []
x-shared:
  page: &page
    in: query
    schema: {type: integer, minimum: 0, exclusiveMinimum: true}
paths:
  x-note: {get: {}}
  /books:
    get:
      operationId: books/list
      tags: [books]
      summary: List books
      description: Newest first.
      parameters:
        - {<<: *page, name: "page[size]"}
        - {name: tag, in: query, schema: {type: array, items: {type: string}}}
        - {name: ids, in: query, explode: false, schema: {type: array, items: {type: integer}}}
        - {name: words, in: query, style: spaceDelimited, explode: false, schema: {type: array, items: {type: string}}}
        - {name: codes, in: query, style: pipeDelimited, explode: false, schema: {type: array, items: {type: string}}}
        - {name: filter, in: query, style: deepObject, explode: true, schema: {type: object, properties: {lang: {type: string}}}}
        - {name: near, in: query, content: {application/json: {schema: {type: object, properties: {lat: {type: number}}}}}}
        - {name: Added<, in: query, schema: {type: string, format: date, default: 2030-01-31}}
        - {name: Added>, in: query, schema: {type: string, format: date}}
        - {name: access_token, in: query, schema: {type: string}}
        - {name: X-Trace, in: header, schema: {type: string, pattern: "^[a-f]{4}$"}}
        - {name: Api-Version, in: header, required: true, schema: {type: string, default: "2030-01"}}
        - {name: Accept, in: header, schema: {type: string}}
        - {name: theme, in: cookie, schema: {type: string, enum: [dark, light]}}
      responses:
        200: {description: Books, content: {application/xml: {}, application/json: {}}}
    post:
      operationId: addBooks
      tags: [books]
      parameters:
        - {name: dry, in: query, schema: {type: boolean}}
      requestBody:
        required: true
        content:
          application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Book"}}}
      responses: &done
        204: {description: Done}
    head:
      responses: *done
  /shelves/{shelf}/books/{id}:
    parameters:
      - {name: shelf, in: path, required: true, schema: {type: array, items: {type: string, pattern: "^[a-z]+$"}}}
      - $ref: "#/components/parameters/id"
    patch:
      operationId: editBook
      parameters:
        - {name: title, in: query, schema: {type: string}}
      requestBody:
        content:
          application/xml: {schema: {$ref: "#/components/schemas/Book"}}
          application/json: {schema: {$ref: "#/components/schemas/Book"}}
      responses: *done
    delete:
      deprecated: true
      responses: *done
  /loans:
    post:
      operationId: lend
      security:
        - {key: [], branch: []}
        - staff: []
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [Reader]
              properties:
                Reader: {type: string}
                Books: {type: array, items: {type: integer}}
            encoding:
              Books: {explode: true}
      responses: *done
  /payments:
    post:
      operationId: lend
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf: [{$ref: "#/components/schemas/Card"}, {$ref: "#/components/schemas/Cash"}]
              discriminator:
                propertyName: kind
                mapping: {card: "#/components/schemas/Card", cash: "#/components/schemas/Cash"}
      responses: *done
  /subjects:
    put:
      operationId: replaceTheWholeTreeOfSubjectsThatTheCatalogueIsOrganisedBy
      servers: [{url: "https://catalogue.example.test"}]
      requestBody:
        content:
          application/json: {schema: {$ref: "#/components/schemas/Subject"}}
      responses: *done
  /notes:
    post:
      operationId: addNote
      requestBody:
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file]
              properties:
                file: {type: string, format: binary}
                about: {type: object, properties: {book: {type: integer}}}
      responses: *done
    put:
      operationId: writeNote
      requestBody:
        content:
          text/plain: {schema: {type: string}}
      responses: *done
  /covers:
    put:
      requestBody:
        content:
          image/png: {}
      responses: *done
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
    staff: {type: http, scheme: basic}
    key: {type: apiKey, in: query, name: api_key}
    branch: {type: apiKey, in: header, name: X-Branch}
  parameters:
    id: {name: id, in: path, required: true, description: The book's number., schema: {type: integer}}
  schemas:
    Record:
      type: object
      properties:
        id: {type: string}
        added: {type: string, readOnly: true}
    Book:
      allOf:
        - $ref: "#/components/schemas/Record"
        - required: [title]
          properties:
            title: {type: string, maxLength: 80}
            year: {type: integer, nullable: true}
    Subject:
      type: object
      properties:
        name: {type: string}
        narrower: {type: array, items: {$ref: "#/components/schemas/Subject"}}
    Card: {type: object, required: [kind, last4], properties: {kind: {type: string}, last4: {type: string}}}
    Cash: {type: object, required: [kind], properties: {kind: {type: string}}}
