// The command that starts the bridge. Installing the mod replaces this file with one that has full paths.
export const BRIDGE: string[] = ['slopdeck', 'mod', 'bridge'];
