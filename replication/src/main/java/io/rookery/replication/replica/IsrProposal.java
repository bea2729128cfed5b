package io.rookery.replication.replica;

import java.util.List;

/**
 * A leader's wish for another ISR, valid only against the epochs that it names.
 *
 * @param members each broker's id, and the broker epoch that it last fetched with or -1
 */
public record IsrProposal(Replica replica, int leaderEpoch, int partitionEpoch, List<Member> members) {
    /** A broker in the proposed ISR. */
    public record Member(int brokerId, long brokerEpoch) {}

    public List<Integer> isr() {
        return members.stream().map(Member::brokerId).toList();
    }
}
