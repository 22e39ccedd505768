import { PrismaPg } from '@prisma/adapter-pg'
import { describe, onTestFinished } from 'vitest'
import { fromPrisma } from '../../src/index.js'
import { testAdapter } from '../../test/events/outbox/adapter-suite.js'
import { PrismaClient } from './generated/client.js'

describe.each([
  ['a plain client', (client) => client],
  ['an extended client', (client) => client.$extends({ name: 'extension' })],
])('%s', (_, extend) => {
  testAdapter('Prisma', (connectionString) => {
    const prisma = extend(new PrismaClient({ adapter: new PrismaPg({ connectionString }) }))
    onTestFinished(() => prisma.$disconnect())
    return {
      database: prisma,
      adaptDatabase: () => fromPrisma(prisma),
      transact: (work) =>
        prisma.$transaction(
          async (tx) => {
            await tx.order.create({ data: { id: 1 } })
            return work(fromPrisma(tx), tx)
          },
          { maxWait: 30_000, timeout: 30_000 },
        ),
    }
  })
})
