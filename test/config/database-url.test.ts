import { inspect } from 'node:util'
import pg from 'pg'
import { expect, test } from 'vitest'
import { createHookwell } from '../../src/index.js'
import { isPostgres } from '../../src/store/open.js'
import { parseConnectionUrl } from '../../src/store/postgres/connection-url.js'

function refusalOf(db) {
  try {
    if (isPostgres(db)) parseConnectionUrl(db)
  } catch (error) {
    return error
  }
}

test.each([
  ...['#', '/', '?', '%ff', '@x/', '@x#', '@x?'].map((mark) => [
    `postgres://u:pa${mark}hunter2@db.example/app`,
    'percent-encode',
  ]),
  // These parse, with the user as the host and the digits as the port.
  ...['#', '/', '?'].map((mark) => [`postgres://u:12${mark}hunter2@db.example/app`, 'percent-encode']),
  ['postgres://u:hunter2@db.example:port/app', 'check the host and port'],
  ['postgres://u:hunter2@db.example:99999/app', 'check the host and port'],
  ['postgres://u:hunter2@db.example/app?port=x', 'the port must be'],
  ['postgres://u:hunter2@/app?host=a.example,b.example', 'write several hosts as'],
  ['postgres://u:hunter2@db.example/app?sslrootcert=/absent/ca.pem', '/absent/ca.pem'],
  ['postgres://u:hunter2@db.example/app?sslrootcert=system&sslmode=no-verify', 'sslmode=verify-full'],
  ['postgres://u:hunter2@db.example/app?sslnegotiation=fast', 'sslnegotiation'],
  ...[
    'require_auth=scram-sha-256',
    'sslcrl=revoked.pem',
    'gssencmode=require',
    'requirepeer=postgres',
    'requiressl=1',
    'sslcertmode=require',
    'sslpassword=hunter2',
    'ssl_min_protocol_version=TLSv1.3',
    'sslMode=require',
    'channelBinding=require',
  ].map((pair) => [
    `postgres://u:hunter2@db.example/app?${pair}`,
    `cannot honour the parameter "${pair.split('=')[0]}"`,
  ]),
  ['postgres://u:hunter2@db.example/app?channel_binding=required', 'require, prefer or disable'],
  ['postgres://u:hunter2@db.example/app?sslaccept=strict&sslmode=disable', 'sslmode=verify-full'],
  ['postgres://u:hunter2@db.example/app?connect_timeout=5s', 'whole number of seconds'],
  ['undefined', 'a variable with no value'],
  ['host=db user=u password=hunter2', 'keywords and values'],
  ['sslmode=require password = hunter2', 'keywords and values'],
  ['Server=db;User Id=u;Password=hunter2', 'keywords and values'],
  ['jdbc:postgresql://db.example/app?x=hunter2', 'must begin with postgres://'],
  ["psql 'postgresql://u:hunter2@db.example/app'", 'must begin with postgres://'],
  ['DATABASE_URL=postgres://u:hunter2@db.example/app', 'must begin with postgres://'],
  ['u:hunter2@db.example:5432/app', 'must begin with postgres://'],
  ['$(DATABASE_URL)', 'was not replaced'],
])('%s is refused with "%s", and is not quoted', (db, advice) => {
  const error = refusalOf(db)
  expect(error).toMatchObject({
    code: 'invalid_config',
    field: 'db',
    message: expect.stringContaining(advice),
  })
  expect(inspect(error)).not.toContain('hunter2')
})

test.each([
  'hookwell.db',
  'C:\\Users\\a@b\\x.db',
  'C:/Users/a@b/x.db',
  '/data/host=a/x.db',
  ':memory:',
  'postgres/x.db',
])('%s is a SQLite file', (db) => expect(isPostgres(db)).toBe(false))

const read = (config) => {
  const { host, port, user, password, database, ssl, options } = new pg.Client(config).connectionParameters
  return { host, port, user, password, database, ssl, options }
}

test.each([
  'postgres://u:pa%23ss@db.example:6543/app',
  'postgres://u:p@ss,w:rd@db.example/app',
  'postgres://u:50%off@db.example/app',
  'postgres://u:p@[::1]:5433/my@app',
  'postgres://db.example:5432/app?user=u@server&password=a+b',
  'postgres://u:p@/app?host=/var/run/postgresql',
  'postgres://%2Fvar%2Frun%2Fpostgresql/app',
  'postgres://u@db.example/app?options=-c search_path=app',
  'postgres://u@db.example?ssl=true',
  'postgres://u@db.example/app?gssencmode=disable&sslsni=1&sslcrl=&ssl_min_protocol_version=TLSv1.2',
  ...['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full', 'no-verify'].flatMap((mode) => [
    `postgres://u@db.example/app?sslmode=${mode}`,
    `postgres://u@db.example/app?ssl=0&sslmode=${mode}`,
  ]),
  'postgres://u@db.example/app?sslmode=require&uselibpqcompat=true',
])('%s means what it means to pg', (url) => {
  expect(parseConnectionUrl(url).map(read)).toEqual([read(url)])
})

test('each of several hosts gets the same login', () => {
  expect(
    parseConnectionUrl('postgres://u:a,b@one.example:1,[::1]:2,three.example/app').map(read),
  ).toMatchObject(
    [
      ['one.example', 1],
      ['::1', 2],
      ['three.example', 5432],
    ].map(([host, port]) => ({ host, port, user: 'u', password: 'a,b', database: 'app' })),
  )
})

test('the library rejects a bad URL as a bad setting', async () => {
  await expect(createHookwell({ db: 'postgres://u:pa#ss@127.0.0.1/app' })).rejects.toMatchObject({
    code: 'invalid_config',
  })
})
