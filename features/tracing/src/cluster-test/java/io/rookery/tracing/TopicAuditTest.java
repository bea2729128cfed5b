package io.rookery.tracing;

import static io.rookery.tracing.TracedCluster.counts;
import static io.rookery.tracing.TracedCluster.findings;
import static io.rookery.tracing.TracedCluster.stored;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.AuditTopicResponse;
import io.rookery.protocol.message.JoinGroupRequest;
import io.rookery.protocol.message.JoinGroupResponse;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.SyncGroupRequest;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.HttpReader;
import io.rookery.simulator.SimulatedClient;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the audit takes for evidence, and what it says without any. */
class TopicAuditTest {
    private final TracedCluster traced = new TracedCluster();
    private final SimulatedClient app = traced.client("app");

    @BeforeEach
    void writeAndReadSome() {
        traced.write(traced.admin, 0, 20);
        traced.read(app, "g", 0, 5);
        traced.settle();
    }

    @Test
    void aSeekIsSeenThoughAnotherGroupReadsEverything() {
        traced.read(traced.client("other"), "h", 0, 20);
        traced.read(app, "g", 12, 15);

        AuditTopicResponse audit = traced.audit();
        assertThat(counts(audit, "g")).isEqualTo("committed 8 again 0 skipped 7 removed 0 unknown 0");
        assertThat(counts(audit, "h")).isEqualTo("committed 20 again 0 skipped 0 removed 0 unknown 0");
        assertThat(findings(audit)).containsExactly("g skipped 5-11 (7)");
        assertThat(audit.caveats()).isEmpty();
    }

    @Test
    void aResetSkipsWhatAMemberHadOnlyFetched() {
        var join = JoinGroupRequest.builder()
                .groupId("m")
                .sessionTimeoutMs(10_000)
                .rebalanceTimeoutMs(10_000)
                .protocolType("consumer")
                .protocols(List.of(new JoinGroupRequest.Protocol("range", Bytes.EMPTY)));
        SimulatedClient member = traced.client("member");
        JoinGroupResponse joined = member.call(traced.coordinator(), join.build(), 3);
        member.call(
                traced.coordinator(),
                SyncGroupRequest.builder()
                        .groupId("m")
                        .memberId(joined.memberId())
                        .generationId(joined.generationId())
                        .build(),
                3);
        traced.fetch(member, 0, 20);
        traced.commit(
                member,
                OffsetCommitRequest.builder()
                        .groupId("m")
                        .memberId(joined.memberId())
                        .generationIdOrMemberEpoch(joined.generationId()),
                4);
        traced.pass(15_000);
        traced.commit(traced.client("adminclient-1"), "m", 10);

        assertThat(counts(traced.audit(), "m")).isEqualTo("committed 4 again 0 skipped 6 removed 0 unknown 0");
    }

    @Test
    void aDriverThatCommitsForOtherClientsIsNotAccused() {
        SimulatedClient driver = traced.client("adminclient-1");
        traced.commit(driver, "spark", 5);
        traced.fetch(traced.client("executor"), 5, 12);
        traced.commit(driver, "spark", 15);

        assertThat(findings(traced.audit()))
                .containsExactlyInAnyOrder("spark unknown 5-11 (7)", "spark skipped 12-14 (3)");
    }

    @Test
    void aGroupThatBeginsAtTheEndSkipsNothing() {
        traced.commit(traced.client("late"), "late", 20);
        traced.reset("placed", 10);

        assertThat(findings(traced.audit())).isEmpty();
    }

    @Test
    void recordsBelowTheCommittedOffsetAreReadAgainOnceButAPrefetchIsNot() {
        traced.fetch(app, 5, 10);
        traced.read(app, "g", 5, 8);
        traced.settle();
        assertThat(counts(traced.audit(), "g")).isEqualTo("committed 8 again 0 skipped 0 removed 0 unknown 0");

        traced.read(app, "g", 2, 4);
        traced.read(app, "g", 4, 9);
        assertThat(counts(traced.audit(), "g")).isEqualTo("committed 9 again 6 skipped 0 removed 0 unknown 0");

        traced.reset("g", 0);
        traced.read(app, "g", 0, 10);
        assertThat(counts(traced.audit(), "g")).isEqualTo("committed 10 again 15 skipped 0 removed 0 unknown 0");
    }

    @Test
    void fetchesThatWentWithTheLeaderAreUnknownAndNotSkipped() {
        traced.read(app, "g", 5, 10);
        traced.kill(traced.leader());
        traced.read(app, "g", 10, 12);

        AuditTopicResponse audit = traced.audit();
        assertThat(counts(audit, "g")).isEqualTo("committed 12 again 0 skipped 0 removed 0 unknown 5");
        assertThat(audit.caveats()).singleElement().asString().contains("may be missing");
    }

    @Test
    void commitsThatWentWithTheCoordinatorAreStillCounted() {
        traced.read(app, "g", 5, 15);
        traced.reset("g", 10);
        traced.kill(traced.coordinator());
        traced.read(app, "g", 10, 17);

        assertThat(counts(traced.audit(), "g")).isEqualTo("committed 17 again 5 skipped 0 removed 0 unknown 0");
    }

    @Test
    void aCleanRestartLeavesNoGap() {
        int leader = traced.leader();
        traced.read(app, "g", 5, 10);
        traced.cluster.stop(leader);
        traced.cluster.start(leader);
        traced.settle();

        AuditTopicResponse audit = traced.audit();
        assertThat(counts(audit, "g")).isEqualTo("committed 10 again 0 skipped 0 removed 0 unknown 0");
        assertThat(audit.caveats()).isEmpty();
    }

    @Test
    void removedRecordsStayRemovedWhenTheGroupGoesOnAndAreAMetric() {
        traced.transact(traced.admin, false, "a", "b");
        traced.write(traced.admin, 23, 26);
        traced.trim(24);
        traced.pass(25_000);
        assertThat(new HttpReader(traced.cluster, traced.leader()).metrics())
                .containsEntry("rookery_missed_records{cause=\"removed\",group=\"g\",topic=\"orders\"}", 16.0);

        traced.kill(traced.leader());
        assertThat(traced.fetchOne(app, 5).errorCode()).isEqualTo(ErrorCode.OFFSET_OUT_OF_RANGE);
        traced.read(app, "g", 24, 26);

        AuditTopicResponse audit = traced.audit();
        assertThat(stored(audit)).isEqualTo("stored 25 aborted 2 expired 0");
        assertThat(counts(audit, "g")).isEqualTo("committed 7 again 0 skipped 0 removed 16 unknown 0");
    }

    @Test
    void anAbandonedGroupDoesNotMissTheSameRecordsAnewOnceTheirNotesHaveExpired() {
        var configs = new ConfigClient(traced.cluster);
        traced.trim(10);
        traced.settle();
        configs.alter(traced.leader(), "edit topic __rookery_trace set:retention.ms=1");
        traced.settle();
        configs.alter(traced.leader(), "edit topic __rookery_trace set:retention.ms=-1");
        traced.write(traced.admin, 20, 21);
        traced.pass(620_000);
        traced.trim(12);

        assertThat(findings(traced.audit(traced.admin, traced.now()))).containsExactly("g removed 10-11 (2)");
    }

    @Test
    void recordsThatAnUncleanElectionLostAreNamed() {
        int behind = traced.coordinator();
        List<Integer> others =
                traced.cluster.running().stream().filter(id -> id != behind).toList();
        new ConfigClient(traced.cluster).alter(behind, "edit topic orders set:unclean.leader.election.enable=true");
        traced.cluster.stop(behind);
        traced.write(traced.admin, 20, 25);
        traced.settle();
        others.forEach(traced.cluster::kill);
        traced.cluster.start(behind);
        traced.cluster.awaitLeader(traced.orders, behind);
        others.forEach(traced.cluster::start);
        traced.settle();
        traced.write(traced.client("later"), 20, 22);

        AuditTopicResponse audit = traced.audit(traced.client("operator"), 0);

        assertThat(stored(audit)).isEqualTo("stored 22 aborted 0 expired 0");
        assertThat(audit.caveats()).anyMatch(caveat -> caveat.contains("lost the records at offsets 20 to 24"));
    }

    @Test
    void aResetReachesTheLeadersMetric() {
        traced.reset("g", 9);
        traced.pass(25_000);

        assertThat(new HttpReader(traced.cluster, traced.leader()).metrics())
                .containsEntry("rookery_missed_records{cause=\"skipped\",group=\"g\",topic=\"orders\"}", 4.0);
    }

    @Test
    void recordsAreCountedInThePeriodOfTheirArrivalWhateverTheirTimestamps() {
        traced.pass(600_000);
        long later = traced.now();
        traced.write(traced.admin, TestBatches.at(1, "old", "old"));
        traced.write(traced.admin, TestBatches.at(later + 1_800_000, "early"));

        assertThat(traced.audit().periods())
                .extracting(AuditTopicResponse.Period::stored)
                .containsExactly(20L, 3L);
        assertThat(stored(traced.audit(traced.admin, later))).isEqualTo("stored 3 aborted 0 expired 0");
    }

    @Test
    void whileTheTraceIsOffTheLogIsStillCountedAndNobodyIsAccused() {
        var configs = new ConfigClient(traced.cluster);
        traced.cluster
                .running()
                .forEach(id -> configs.alter(id, "edit broker " + id + " set:rookery.trace.enable=false"));
        traced.transact(traced.admin, false, "a");
        traced.fetch(app, 5, 10);
        traced.cluster
                .running()
                .forEach(id -> configs.alter(id, "edit broker " + id + " set:rookery.trace.enable=true"));
        traced.commit(app, "g", 10);

        AuditTopicResponse audit = traced.audit();
        assertThat(stored(audit)).isEqualTo("stored 21 aborted 1 expired 0");
        assertThat(findings(audit)).containsExactly("g unknown 5-9 (5)");
    }

    @Test
    void notesThatCannotBeWrittenHoldNobodyUpAndShowAsAGap() {
        var configs = new ConfigClient(traced.cluster);
        int spare = 6 - traced.leader() - traced.coordinator();
        configs.alter(traced.leader(), "edit topic __rookery_trace set:min.insync.replicas=3");
        traced.cluster.stop(spare);
        traced.settle();

        long before = traced.now();
        traced.write(traced.admin, 20, 22);
        traced.read(app, "g", 5, 22);
        assertThat(traced.now() - before).isLessThan(1000);
        AuditTopicResponse audit = traced.audit();
        assertThat(stored(audit)).isEqualTo("stored 22 aborted 0 expired 0");
        assertThat(counts(audit, "g")).isEqualTo("committed 22 again 0 skipped 0 removed 0 unknown 17");
        assertThat(audit.caveats()).anyMatch(caveat -> caveat.contains("until now"));

        traced.cluster.start(spare);
        traced.settle();
        assertThat(counts(traced.audit(), "g")).isEqualTo("committed 22 again 0 skipped 0 removed 0 unknown 0");
    }
}
