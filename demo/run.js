// A tour of Hookwell over real HTTP on loopback. Its clock jumps over the waits, so days take a moment.
import { showDisabling } from './disabling.js'
import { showReceiving } from './receiving.js'
import { showRetries } from './retries.js'
import { openStage } from './stage.js'

const stage = await openStage()
try {
  const endpoints = await showRetries(stage)
  await showDisabling(stage, endpoints.get('nothing listening'))
  await showReceiving(stage)
} finally {
  await stage.close()
}
