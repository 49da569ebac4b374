import { nowhere } from '../support/workstation.mjs';

/** Sends whatever an agent would fetch from the internet to a proxy that is not there. */
export const OFFLINE = { HTTPS_PROXY: nowhere, HTTP_PROXY: nowhere, NO_PROXY: '127.0.0.1,localhost,opencode.internal' };
