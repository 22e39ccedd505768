import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { compileSchema } from '../../src/catalogue/json-schema/compile.js'

// JSON_SCHEMA_SUITE names a folder that holds `draft2020-12` of json-schema-org/JSON-Schema-Test-Suite.
const folder = join(process.env.JSON_SCHEMA_SUITE, 'draft2020-12')

/** The only reasons for which a valid schema may be refused. */
const REFUSALS = /nothing is fetched|\$schema: must be|more than one \$dynamicAnchor|the name __proto__/
/** These expect `format` to be ignored, and the catalogue checks it. */
const IGNORES_FORMAT = /is only an annotation by default/

test("JSON Schema's own cases get the right verdict, unless their schema is refused", () => {
  const counts = { right: 0, wrong: 0, refused: 0, ignoringFormat: 0 }
  for (const file of readdirSync(folder).filter((name) => name.endsWith('.json'))) {
    for (const { description: group, schema, tests } of JSON.parse(
      readFileSync(join(folder, file), 'utf8'),
    )) {
      let check: ReturnType<typeof compileSchema>
      try {
        check = compileSchema(schema)
      } catch (error) {
        expect.soft(error.message, `${file}: ${group}`).toMatch(REFUSALS)
        counts.refused += tests.length
        continue
      }
      for (const { description, data, valid } of tests) {
        if (IGNORES_FORMAT.test(description)) {
          counts.ignoringFormat++
          continue
        }
        const verdict = check(data) === undefined
        expect.soft(verdict, `${file}: ${group}: ${description}`).toBe(valid)
        counts[verdict === valid ? 'right' : 'wrong']++
      }
    }
  }
  console.info(counts)
  expect(counts.right).toBeGreaterThan(1000)
})
