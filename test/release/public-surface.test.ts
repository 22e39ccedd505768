import { expect, test } from 'vitest'
import { loadProgram } from '../../src/cli/program.js'
import { optionNames } from '../../src/config/settings.js'
import { providerNames } from '../../src/signatures/providers/index.js'
import { openHarness } from '../support/harness.js'

const ENTRY_POINTS = {
  hookwell: () => import('../../src/index.js'),
  'hookwell/server': () => import('../../src/server/index.js'),
  'hookwell/signatures': () => import('../../src/signatures/index.js'),
  'hookwell/testing': () => import('../../src/testing/index.js'),
}

const methodsOf = (object, path) =>
  Object.entries(object).flatMap(([name, value]) =>
    typeof value === 'object' ? methodsOf(value, `${path}.${name}`) : `${path}.${name}`,
  )

const flagsOf = (command, path) => [
  `command ${path} ${command.registeredArguments.map((argument) => `<${argument.name()}>`).join(' ')}`.trim(),
  ...command.options.map((option) => `flag ${path} ${option.long} ${option.envVar ?? ''}`.trim()),
  ...command.commands.flatMap((child) => flagsOf(child, `${path} ${child.name()}`)),
]

function fieldsOf(document, given, path = '') {
  const schema = given?.$ref ? document.components.schemas[given.$ref.split('/').at(-1)] : given
  const variants = schema?.anyOf ?? (schema?.items ? [schema.items] : [])
  const own = Object.entries(schema?.properties ?? {}).flatMap(([name, field]) => [
    path + name,
    ...fieldsOf(document, field, `${path}${name}.`),
  ])
  return [...new Set([...own, ...variants.flatMap((variant) => fieldsOf(document, variant, path))])]
}

function routesOf(document) {
  const schemaIn = (part) => part?.content?.['application/json']?.schema
  return Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).flatMap(([method, { parameters, requestBody, responses }]) => {
      const route = `route ${method.toUpperCase()} ${path}`
      const statuses = Object.keys(responses).filter((status) => status !== 'default')
      const parts = {
        answers: statuses,
        query: parameters.filter((parameter) => parameter.in === 'query').map((parameter) => parameter.name),
        takes: fieldsOf(document, schemaIn(requestBody)),
        gives: fieldsOf(document, schemaIn(responses[statuses[0]])),
      }
      return Object.entries(parts).flatMap(([part, names]) =>
        names.length > 0 ? `${route} ${part} ${names.sort().join(' ')}` : [],
      )
    }),
  )
}

// Users' programs rest on every name in this record. Adding one is fine: run Vitest with --update.
// Removing or changing one is a broken promise.
test('the public surface is the recorded one', async () => {
  const { hooks, serve } = await openHarness('sqlite')
  const { api } = await serve()
  const exported = []
  for (const [entry, load] of Object.entries(ENTRY_POINTS)) {
    exported.push(...Object.keys(await load()).map((name) => `export ${entry} ${name}`))
  }
  const fake = await (await ENTRY_POINTS['hookwell/testing']()).createTestHookwell()
  await fake.close()
  const unkeyed = ['/', '/portal', '/contract', '/healthz', '/readyz', '/metrics', '/openapi.json']
  for (const path of unkeyed) expect((await api('GET', path)).status, path).toBe(200)

  const surface = [
    ...exported,
    ...methodsOf(hooks, 'method hooks'),
    ...Object.keys(fake).flatMap((name) => (name in hooks ? [] : `method testHooks.${name}`)),
    ...optionNames.map((name) => `option ${name}`),
    ...providerNames.map((name) => `provider ${name}`),
    ...flagsOf(await loadProgram(), 'hookwell'),
    ...routesOf((await api('GET', '/openapi.json')).body),
    ...unkeyed.map((path) => `route GET ${path}`),
    ...[...(await api('GET', '/metrics')).text.matchAll(/^# TYPE (.*)/gm)].map(
      ([, metric]) => `metric ${metric}`,
    ),
  ]
  await expect(`${surface.sort().join('\n')}\n`).toMatchFileSnapshot('public-surface.txt')
})
