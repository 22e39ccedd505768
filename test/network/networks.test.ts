import { expect, test } from 'vitest'
import { parseNetworks } from '../../src/network/networks.js'

test.each([
  [' 10.0.0.0/8\n', '10.255.255.255', true],
  ['10.0.0.0/8', '11.0.0.0', false],
  ['10.1.2.3/8', '10.0.0.1', true],
  ['10.0.0.1', '10.0.0.1', true],
  ['10.0.0.1', '10.0.0.2', false],
  ['10.0.0.0/8', '::ffff:10.0.0.1', true],
  ['10.0.0.0/8', '::FFFF:a00:1', true],
  ['10.0.0.0/8', '::10.0.0.1', false],
  ['::ffff:10.0.0.0/104', '10.9.9.9', true],
  ['::ffff:10.0.0.1', '10.0.0.2', false],
  ['FD00::/8', 'fd12::1', true],
  ['fe80::/10', 'fe80::1%br-lan.2', true],
  ['::/0', '10.0.0.1', false],
  ['0.0.0.0/0', '::1', false],
  ['0.0.0.0/0', '8.8.8.8', true],
])('%j includes %s: %s', (cidr, address, expected) => {
  expect(parseNetworks([cidr], 'allowIps').includes(address)).toBe(expected)
})

test.each(['', 'unknown', '10.1', '010.0.0.1', '167772161', '10.0.0.1:80', '[::1]'])(
  '%j is nowhere',
  (junk) => {
    expect(parseNetworks(['0.0.0.0/0', '::/0'], 'allowIps').includes(junk)).toBe(false)
  },
)

test.each(['', 'example.com', '10/8', '010.0.0.0/8', '10.0.0.0/', '10.0.0.0/33', '::/129', '::ffff:0:0/95'])(
  '%j is refused by its position',
  (cidr) => {
    expect(() => parseNetworks(['::1', cidr], 'allowIps')).toThrow(
      expect.objectContaining({ code: 'invalid_input', field: 'allowIps.1' }),
    )
  },
)
