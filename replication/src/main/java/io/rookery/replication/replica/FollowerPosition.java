package io.rookery.replication.replica;

/** What a follower's fetch says of its copy of a partition. */
public record FollowerPosition(int brokerId, long brokerEpoch, long startOffset, long endOffset) {}
