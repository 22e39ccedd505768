import { z } from 'zod'
import { simpleDestination } from '../../src/destinations/simple.js'

// Two destinations for tests to add to the list. Both take `config`, each in its own form.

/** Assign to `receive` to get what either sends. */
export const mailboxes = { receive: (_message, _endpoint) => {} }

const send = async (message, endpoint) => mailboxes.receive(message, endpoint)

export const SIMPLE_DESTINATIONS = {
  mailbox: simpleDestination({
    noun: 'a mailbox',
    config: z.strictObject({ box: z.string().trim(), label: z.string().optional() }),
    credentials: z.strictObject({ token: z.string() }),
    where: ['box'],
    portal: 'auth',
    send,
  }),
  shelf: simpleDestination({
    noun: 'a shelf',
    config: z.strictObject({ number: z.int() }),
    credentials: z.strictObject({}),
    send,
  }),
}
