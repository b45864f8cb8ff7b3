// The targets that are stated against the better of Camunda 7.23 and Flowable 7.2. Their figures were taken on two
// cores, so on other hardware these are only for orientation.

const times = (factor, peer) => ({ peer, atLeast: factor * peer });

export const AGAINST_PEERS = {
  approvals: times(15, 153),
  approvalsOfOneClient: times(4, 102),
  chains: times(12, 220),
  smallLoop: times(5, 202),
  largeLoop: times(100, 11),
  inboxPages: times(2, 1216),
  migrations: times(10, 830),
  storedBytes: { peer: 11_000, atMost: 3000 },
  megabytes: { peer: 620, atMost: 80 },
};
