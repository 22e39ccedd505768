import Sqlite from 'better-sqlite3'
import { BODY_BYTES } from './payloads.js'
import { querySql } from './scope.js'

const STEP = 250_000
const SPAN_MS = 20 * 24 * 3600 * 1000

const DIALECTS = {
  sqlite: {
    numbers: (from, to) =>
      `with recursive numbers (n) as (select ${from} union all select n + 1 from numbers where n < ${to})`,
    hex: (value, digits) => `printf('%0${digits}x', ${value})`,
    randomKey: 'lower(hex(randomblob(18)))',
    body: `zeroblob(${BODY_BYTES})`,
  },
  postgres: {
    numbers: (from, to) => `with numbers (n) as (select generate_series(${from}::bigint, ${to}))`,
    hex: (value, digits) => `lpad(to_hex(${value}), ${digits}, '0')`,
    randomKey: 'gen_random_uuid()::text',
    body: `convert_to(repeat('x', ${BODY_BYTES}), 'UTF8')`,
  },
}

/**
 * Writes `count` delivered events, with their keys and attempts, over the last 20 days and over the
 * endpoints 1 to `endpoints`. It uses SQL because delivering millions for real would take too long.
 */
export async function addHistory(kind, db, count, endpoints) {
  const { numbers, hex, randomKey, body } = DIALECTS[kind]
  const time = `${Date.now() - SPAN_MS} + n * ${Math.floor(SPAN_MS / count)}`
  const id = `'evt_' || ${hex(time, 12)} || ${hex('n', 20)}`
  const endpoint = `1 + n % ${endpoints}`
  const owner = `(select owner from hookwell.endpoints where seq = ${endpoint})`
  const inserts = [
    `events (id, owner, type, key, content_type, body) select ${id}, ${owner}, 'order.paid', ${randomKey}, 'application/json', ${body}`,
    `finished (event_id, endpoint, position, attempts, finished_at) select ${id}, ${endpoint}, 0, 1, ${time}`,
    `attempts (event_id, endpoint, number, started_at, duration_ms, url, status_code, manual, response)
      select ${id}, ${endpoint}, 1, ${time}, 20, 'https://example.com/webhooks', 200, 0, ''`,
  ]

  const sqlite = kind === 'sqlite' && new Sqlite(db)
  if (sqlite) sqlite.pragma('cache_size = -1000000')
  for (let from = 0; from < count; from += STEP) {
    for (const insert of inserts) {
      const text = `${numbers(from, Math.min(count, from + STEP) - 1)} insert into hookwell.${insert} from numbers`
      if (sqlite) sqlite.exec(text.replaceAll('hookwell.', 'hookwell_'))
      else await querySql(db, text)
    }
  }
  if (sqlite) sqlite.close()
  else await querySql(db, 'vacuum analyze')
}
