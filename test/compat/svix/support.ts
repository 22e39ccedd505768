import { readdirSync, readFileSync } from 'node:fs'
import * as svix1 from 'svix'
import * as svix2 from 'svix2'
import { expect } from 'vitest'
import { KEYS, openHarness } from '../../support/harness.js'

const read = (file) => readFileSync(file, 'utf8')
const readAll = (folder, ending) =>
  readdirSync(`node_modules/svix/dist/${folder}`)
    .flatMap((file) => (file.endsWith(ending) ? read(`node_modules/svix/dist/${folder}/${file}`) : []))
    .join('\n')

/** The fields of each interface in a package's type declarations, and the values of each enum. */
function readTypes(declarations) {
  const text = declarations
    .replace(/\/\*\*.*?\*\//gs, '')
    .replace(/\{\s*\[key: string\]: string;\s*\}/g, 'Texts')
  const types = new Map()
  for (const [, kind, name, body] of text.matchAll(/(interface|enum) (\w+) \{(.*?)^\}/gms)) {
    const fields = [...body.matchAll(/(\w+)(\??): ([^;]+);/g)].map(([, ...field]) => field)
    const values = [...body.matchAll(/= ("[^"]*"|\d+)/g)].map(([, value]) => JSON.parse(value))
    types.set(name, kind === 'enum' ? { values } : { fields })
  }
  return types
}

const TYPES = {
  1: readTypes(readAll('models', '.d.ts')),
  2: readTypes(read('node_modules/svix2/dist/index.d.mts')),
}

const SCALARS = {
  string: (value) => typeof value === 'string',
  number: Number.isInteger,
  boolean: (value) => typeof value === 'boolean',
  Date: (value) => /^\d{4}-\d\d-\d\dT[\d:.]+Z$/.test(value),
  Texts: (value) => value instanceof Object && Object.values(value).every(SCALARS.string),
  // The SDKs of other languages take it as a map.
  any: (value) => value instanceof Object && !Array.isArray(value),
}

/** The places where JSON does not fit a declared type. */
export function misfits(version, type, value, path = type) {
  if (type.endsWith(' | null')) return value === null ? [] : misfits(version, type.slice(0, -7), value, path)
  if (type.endsWith('[]'))
    return Array.isArray(value)
      ? value.flatMap((item) => misfits(version, type.slice(0, -2), item, path))
      : [path]
  if (SCALARS[type]) return SCALARS[type](value) ? [] : [path]
  const { values, fields } = TYPES[version].get(type)
  if (values) return values.includes(value) ? [] : [path]
  return fields.flatMap(([name, optional, inner]) =>
    optional && value[name] === undefined ? [] : misfits(version, inner, value[name], `${path}.${name}`),
  )
}

/** Each operation in an SDK's code, with the type that it parses the answer as. Fixed paths come first. */
function readOperations(code) {
  const requests = /SvixRequest\((?:request_1\.HttpMethod\.|")(\w+)"?, "([^"]+)"\).*?\.send([^\n]*)/gs
  return [...code.matchAll(requests)]
    .map(([, method, path, parser]) => ({
      route: `${method} ${path.replace(/\{\w+\}/g, ':')}`,
      pattern: new RegExp(`^${method} ${path.replace(/\{\w+\}/g, '[^/]+')}$`),
      type: /(\w+)Serializer/.exec(parser)?.[1],
    }))
    .sort((a, b) => a.route.split(':').length - b.route.split(':').length)
}

const OPERATIONS = {
  1: readOperations(readAll('api', '.js')),
  2: readOperations(read('node_modules/svix2/dist/index.mjs')),
}

/** Version 1's names for the calls that version 2 renamed. */
function withVersion2Names(client) {
  const { application, endpoint, eventType } = client
  for (const part of [application, endpoint, eventType]) part.upsert = part.update
  endpoint.setHeaders = endpoint.updateHeaders
  endpoint.transformation = {
    get: endpoint.transformationGet.bind(endpoint),
    patch: endpoint.patchTransformation.bind(endpoint),
  }
  return Object.defineProperties(client, {
    application: { value: application },
    endpoint: { value: endpoint },
    eventType: { value: eventType },
  })
}

/** An official client that can reach only `url`, which is on loopback. Each answer is checked against its types. */
export function svixClient(version, url, { token = KEYS.apiKey, called = new Set() } = {}) {
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/)
  async function checkedFetch(target, init) {
    expect(target.origin).toBe(new URL(url).origin)
    const response = await fetch(target, init)
    const { route, type } = OPERATIONS[version].find(({ pattern }) =>
      pattern.test(`${init.method} ${target.pathname}`),
    )
    if (response.ok) called.add(route)
    if (response.ok && type && type !== 'EmptyResponse')
      expect(misfits(version, type, await response.clone().json())).toEqual([])
    return response
  }
  const options = { serverUrl: url, fetch: checkedFetch, numRetries: 0 }
  return version === 1 ? withVersion2Names(new svix1.Svix(token, options)) : new svix2.Svix(token, options)
}

export async function openSvix(kind, version = 2, options = {}) {
  const harness = await openHarness(kind, options)
  const { url, api } = await harness.serve()
  const called = new Set()
  return { ...harness, url, api, called, svix: svixClient(version, url, { called }) }
}

/** What an SDK call was refused with. */
export const refusal = (call) =>
  call.then(
    () => 'not refused',
    (error) =>
      error.code
        ? `${error.code} ${error.body.code ?? error.body.detail?.[0].loc.join('.')}`
        : Promise.reject(error),
  )

export const { Webhook, messageInRaw } = svix1
