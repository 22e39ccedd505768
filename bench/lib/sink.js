import { once } from 'node:events'
import { createServer } from 'node:net'
import { WARM_UP_SHARE } from './load.js'

const answer = (status) => Buffer.from(`HTTP/1.1 ${status}\r\nContent-Length: 0\r\n\r\n`)
const OK = answer('200 OK')
const UNAVAILABLE = answer('503 Service Unavailable')

/** Customers' servers: `/hang` never answers, `/fail` answers 503, and any other path 200. */
export async function startSink(scope) {
  const sockets = new Set()
  let onArrival = () => {}

  const server = createServer({ noDelay: true }, (socket) => {
    let missing = 0
    let path = ''
    sockets.add(socket)
    socket.on('close', () => sockets.delete(socket)).on('error', () => {})
    // Every sender here writes a request's head in one piece, and waits for the answer.
    socket.on('data', (chunk) => {
      if (missing === 0) {
        const head = chunk.toString('latin1', 0, chunk.indexOf('\r\n\r\n') + 4)
        path = head.slice(5, 10)
        missing = head.length + Number(/content-length: (\d+)/i.exec(head)[1])
      }
      missing -= chunk.length
      if (missing > 0 || path === '/hang') return
      socket.write(path === '/fail' ? UNAVAILABLE : OK)
      if (path !== '/fail') onArrival()
    })
  })
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening')
  scope.defer(() => {
    server.close()
    for (const socket of sockets) socket.destroy()
  })

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** Resolves with the time of the next healthy arrival. */
    nextArrival: () =>
      new Promise((resolve) => {
        onArrival = () => resolve(performance.now())
      }),
    /** Resolves with the arrivals a second, once `count` healthy ones have come. */
    rateOf: (count) =>
      new Promise((resolve) => {
        const warmUp = Math.floor(count * WARM_UP_SHARE)
        let arrived = 0
        let timedFrom = 0
        onArrival = () => {
          if (++arrived === warmUp) timedFrom = performance.now()
          if (arrived === count) resolve(((count - warmUp) * 1000) / (performance.now() - timedFrom))
        }
      }),
  }
}
