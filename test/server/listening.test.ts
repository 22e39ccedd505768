import { expect, onTestFinished, test } from 'vitest'
import { listen } from '../../src/server/listen.js'

test("an idle connection is kept for longer than a load balancer's 60 s", async () => {
  const server = await listen((_, response) => response.end(), '127.0.0.1', 0)
  onTestFinished(() => server.close())
  expect((await fetch(server.url)).headers.get('keep-alive')).toBe('timeout=75')
})
