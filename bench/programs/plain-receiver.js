// The receiver that people write by hand. Given a database, it commits once for each request.
import { timingSafeEqual } from 'node:crypto'
import { createServer } from 'node:http'
import Sqlite from 'better-sqlite3'
import { signature } from '../lib/payloads.js'

const { db: path } = JSON.parse(process.argv[2])
const db = path && new Sqlite(path)
db?.exec(`pragma journal_mode = wal; pragma synchronous = full;
  create table events (key text primary key, type text not null, body blob not null)`)
const insert = db?.prepare('insert into events values (?, ?, ?) on conflict do nothing')

const server = createServer((request, response) => {
  const chunks = []
  request.on('data', (chunk) => chunks.push(chunk))
  request.on('end', () => {
    const body = Buffer.concat(chunks)
    const given = request.headers['x-signature']
    const authentic = timingSafeEqual(Buffer.from(given), Buffer.from(signature(body, given.slice(2, 12))))
    if (authentic) {
      const { id, type } = JSON.parse(body)
      insert?.run(id, type, body)
    }
    response.writeHead(authentic ? 202 : 401, { 'content-length': 0 }).end()
  })
})
server.listen(0, '127.0.0.1', () => process.send({ url: `http://127.0.0.1:${server.address().port}` }))
