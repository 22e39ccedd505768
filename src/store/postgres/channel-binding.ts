import type pg from 'pg'

const NOT_BOUND = 'channel_binding=require, but the login cannot be bound to a TLS connection'

/**
 * pg binds the login to the TLS connection if the server offers that, and otherwise logs in all the same.
 * This ends any other login, before a password is sent. pg itself checks the server's proof.
 */
export function requireChannelBinding(connection: pg.Connection): void {
  let offered = false
  let proved = false
  // `message` comes before the message's own event, which is the one that pg acts on.
  connection.on('message', ({ name, mechanisms }: { name: string; mechanisms?: string[] }) => {
    if (proved || !/^(authentication|readyForQuery)/.test(name)) return
    if (name === 'authenticationSASL') offered = mechanisms?.includes('SCRAM-SHA-256-PLUS') === true
    if (offered && name.startsWith('authenticationSASL')) {
      proved = name === 'authenticationSASLFinal'
      return
    }
    connection.removeAllListeners(name).removeAllListeners('readyForQuery')
    connection.emit('error', new Error(NOT_BOUND))
  })
}
