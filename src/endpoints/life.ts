import type { z } from 'zod'
import type { Context } from '../context.js'
import { invalidInput } from '../errors.js'
import { buildEvent } from '../events/build-event.js'
import { eventIdFloor } from '../values/ids.js'
import { parseInput } from '../values/input.js'
import { JsonText } from '../values/json-text.js'
import { type Endpoint, enableInput, replayInput, testInput } from './schemas.js'
import { describeEndpoint, findEndpoint } from './stored-endpoint.js'

const TEST_DATA = '{"message":"This is a test event."}'

/** Stops deleted endpoints and fails what they had left. Maintenance finishes this after a crash. */
export async function retireEndpoints({ store, signals }: Context, endpoints: number[]): Promise<void> {
  for (const endpoint of endpoints) {
    signals.emit('changed', endpoint)
    while (await store.failUnsent(endpoint, { reason: 'endpoint_deleted' }));
  }
}

export function createEndpointLife(context: Context) {
  const { store, signals, settings, clock } = context
  const current = async (id: string) => describeEndpoint(await findEndpoint(context, id), settings)

  return {
    /** Nothing is sent until it is enabled again. Its deliveries are held meanwhile. */
    async disable(id: string): Promise<Endpoint> {
      const { seq } = await findEndpoint(context, id)
      await store.disableEndpoint(seq)
      signals.emit('changed', seq)
      signals.emit('poll')
      return current(id)
    },

    /** Sends what was held and what failed in the streak, unless `replay` is false. */
    async enable(id: string, input: z.input<typeof enableInput> = {}): Promise<Endpoint> {
      const { replay } = parseInput(enableInput, input)
      const { seq } = await findEndpoint(context, id)
      // Done while it is still disabled, so that nothing overtakes and a crash leaves it to be done again.
      if (replay) {
        for (let after: string | undefined = ''; after !== undefined; )
          after = await store.requeueStreak(seq, after)
      } else {
        while (await store.failUnsent(seq, { reason: 'skipped' }));
      }
      await store.enableEndpoint(seq)
      signals.emit('changed', seq)
      signals.emit('work', [seq])
      return current(id)
    },

    /** Its unfinished deliveries fail, and its history stays. */
    async delete(id: string): Promise<void> {
      const { seq } = await findEndpoint(context, id)
      await store.deleteEndpoint(seq)
      await retireEndpoints(context, [seq])
    },

    /** Sends one event to this endpoint alone, whatever its `types` are. Returns the event's id. */
    async test(id: string, input: z.input<typeof testInput> = {}): Promise<{ id: string }> {
      const { type, data } = parseInput(testInput, input)
      const { seq, owner } = await findEndpoint(context, id)
      const example = new JsonText((await store.eventTypeByName(type))?.example ?? TEST_DATA)
      const event = buildEvent(context, owner, { type, data: data === undefined ? example : data })
      await context.writer.write([{ ...event, onlyEndpoint: seq }])
      return { id: event.id }
    },

    /**
     * Queues the events of a time range again. `dryRun` only counts them.
     *
     * @example
     * const { queued } = await hooks.endpoints.replay(id, { since: '2026-03-01T00:00:00Z', include: 'missing' })
     */
    async replay(id: string, input: z.input<typeof replayInput>): Promise<{ queued: number }> {
      const { since, until, types, include, dryRun } = parseInput(replayInput, input)
      if (until !== undefined && until < since) throw invalidInput('until', 'is before since')
      const { seq: endpoint } = await findEndpoint(context, id)
      // Bounded even without `until`, or a steady stream of new events would keep it going.
      const before = eventIdFloor(until ?? clock.now() + 1)
      let queued = 0
      for (let after: string | undefined = eventIdFloor(since); after !== undefined; ) {
        const step = await store.replayRange({ endpoint, after, before, types, include, dryRun })
        queued += step.queued
        after = step.after
        if (step.queued > 0 && !dryRun) signals.emit('work', [endpoint])
      }
      return { queued }
    },
  }
}
