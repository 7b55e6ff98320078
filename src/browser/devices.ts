// What profiles are drawn from. The values within a row belong together.

interface System {
  /** The bracketed part of the user agent, which Chromium keeps the same for all versions of a system. */
  token: string;
  platform: string;
  /** Pixels of the screen's height that the system's bars and the browser's own take. */
  bars: number;
  machines: Array<[cores: number, graphicsVendor: string, graphicsCard: string]>;
}

const DIRECT3D = 'Direct3D11 vs_5_0 ps_5_0, D3D11';

export const SYSTEMS = {
  windows: {
    token: 'Windows NT 10.0; Win64; x64',
    platform: 'Win32',
    bars: 135,
    machines: [
      [8, 'Intel', `Intel(R) UHD Graphics 620 ${DIRECT3D}`],
      [12, 'Intel', `Intel(R) Iris(R) Xe Graphics ${DIRECT3D}`],
      [12, 'NVIDIA', `NVIDIA GeForce GTX 1660 ${DIRECT3D}`],
      [16, 'NVIDIA', `NVIDIA GeForce RTX 3060 ${DIRECT3D}`],
      [16, 'AMD', `AMD Radeon RX 6600 ${DIRECT3D}`],
    ],
  },
  // The client hints that go with this user agent say x86, so these are Intel Macs.
  macos: {
    token: 'Macintosh; Intel Mac OS X 10_15_7',
    platform: 'MacIntel',
    bars: 112,
    machines: [
      [8, 'Intel', 'ANGLE Metal Renderer: Intel(R) Iris(TM) Plus Graphics, Unspecified Version'],
      [12, 'Intel', 'ANGLE Metal Renderer: Intel(R) UHD Graphics 630, Unspecified Version'],
      [16, 'AMD', 'ANGLE Metal Renderer: AMD Radeon Pro 5500M, Unspecified Version'],
    ],
  },
  linux: {
    token: 'X11; Linux x86_64',
    platform: 'Linux x86_64',
    bars: 119,
    machines: [
      [8, 'Intel', 'Mesa Intel(R) UHD Graphics 620 (KBL GT2), OpenGL 4.6'],
      [12, 'Intel', 'Mesa Intel(R) Xe Graphics (TGL GT2), OpenGL 4.6'],
      [16, 'AMD', 'AMD Radeon RX 6600 (radeonsi navi23), OpenGL 4.6'],
    ],
  },
} satisfies Record<string, System>;

export const SCREENS = [
  { width: 1440, height: 900 },
  { width: 1600, height: 900 },
  { width: 1680, height: 1050 },
  { width: 1920, height: 1080 },
];

export const CITIES = {
  'en-US': [
    ['America/New_York', 40.71, -74.01],
    ['America/Chicago', 41.88, -87.63],
    ['America/Denver', 39.74, -104.99],
    ['America/Los_Angeles', 34.05, -118.24],
  ],
  'en-GB': [['Europe/London', 51.51, -0.13]],
  'en-CA': [
    ['America/Toronto', 43.7, -79.4],
    ['America/Vancouver', 49.25, -123.1],
  ],
  'en-AU': [
    ['Australia/Sydney', -33.89, 151.18],
    ['Australia/Melbourne', -37.81, 144.96],
  ],
  'de-DE': [['Europe/Berlin', 52.52, 13.4]],
  'es-ES': [['Europe/Madrid', 40.42, -3.7]],
  'fr-FR': [['Europe/Paris', 48.86, 2.35]],
  'it-IT': [['Europe/Rome', 41.9, 12.5]],
  'ja-JP': [['Asia/Tokyo', 35.68, 139.69]],
  'nl-NL': [['Europe/Amsterdam', 52.37, 4.9]],
  'pt-BR': [['America/Sao_Paulo', -23.55, -46.63]],
} satisfies Record<string, Array<[timeZone: string, latitude: number, longitude: number]>>;
