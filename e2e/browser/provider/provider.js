// An OIDC provider for the browser tests. It prints its issuer, reads Elis's
// redirect address from stdin, prints "ready", and exits when stdin closes.
// Any password signs in. A login that starts with "unverified" has an unverified address.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import Provider from 'oidc-provider';

const server = createServer().listen(0, '127.0.0.1');
await once(server, 'listening');
// Elis is at 127.0.0.1, so to a browser this is another site, as a real provider is.
const issuer = `http://localhost:${server.address().port}`;
const input = createInterface({ input: process.stdin }).on('close', () => process.exit());
console.log(issuer);
const [redirect] = await once(input, 'line');

const provider = new Provider(issuer, {
  clients: [{ client_id: 'elis', client_secret: 'a secret of the tests', redirect_uris: [redirect] }],
  claims: { email: ['email', 'email_verified'] },
  pkce: { required: () => true },
  findAccount: (_, login) => ({
    accountId: login,
    claims: () => ({ sub: login, email: login, email_verified: !login.startsWith('unverified') }),
  }),
});
server.on('request', provider.callback());
console.log('ready');
