import { Command } from 'commander'
import { generateKey } from '../../config/key-file.js'
import { example } from '../terminal.js'

export const keygenCommand = new Command('keygen')
  .description('print a random key, for --api-key, --encryption-key and the like')
  .addHelpText('after', example('export HOOKWELL_API_KEY=$(hookwell keygen)'))
  .action(() => console.log(generateKey()))
