package io.rookery.healing.leader;

import io.rookery.protocol.Impairment;
import io.rookery.registry.handover.PeerCheck;
import io.rookery.registry.handover.PeerCheckAnswer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What the answers to a peer check say of its asker. A fault takes two things: the asker does badly, and another broker
 * does well at the same time. So a follower's fault proves nothing, and nor does a slowness that all have.
 */
record PeerCheckResult(PeerCheck check, List<PeerCheckAnswer> answers) {
    private static final int MOST_IF_BAD = 1;
    private static final int FEWEST_IF_GOOD = 4;
    private static final int PEERS_PROBED = 2;

    /** The asker's trouble, with the fields of an {@link ImpairedBroker}. */
    record Finding(Impairment reason, Set<Integer> peers, Set<Integer> wellPeers) {}

    /** The asker, the controller and the next few of the peers, so that a broker's work does not grow with the cluster. */
    static List<Integer> targetsOf(int broker, PeerCheck check) {
        List<Integer> ring = check.peers();
        int place = ring.indexOf(broker);
        Stream<Integer> next =
                IntStream.rangeClosed(1, PEERS_PROBED).mapToObj(step -> ring.get((place + step) % ring.size()));
        return place < 0
                ? List.of()
                : Stream.concat(Stream.of(check.asker(), check.controller()), next)
                        .filter(target -> target != broker)
                        .distinct()
                        .toList();
    }

    /** @param others every live broker but the asker, whether it was asked or not */
    Optional<Finding> diskFault(Set<Integer> others) {
        Set<Integer> well = peersThat(answer -> answer.disk() >= FEWEST_IF_GOOD && canBeToldToLead(answer));
        return well.isEmpty() ? Optional.empty() : Optional.of(new Finding(Impairment.SLOW, others, well));
    }

    boolean isOwnDiskBad() {
        return answers.stream().anyMatch(answer -> answer.broker() == check.asker() && answer.disk() <= MOST_IF_BAD);
    }

    /** One broken link has two ends. It takes a second broker that cannot reach the asker to show which is at fault. */
    Optional<Finding> linkFault() {
        Set<Integer> failing = peersThat(this::failsToReachAsker);
        Set<Integer> well = peersThat(answer ->
                failsToReachAsker(answer) && bestOtherLink(answer) >= FEWEST_IF_GOOD && canBeToldToLead(answer));
        if (failing.size() < 2 || well.isEmpty()) {
            return Optional.empty();
        }
        boolean cut = peersThat(answer -> failsToReachAsker(answer) && linkToAsker(answer) > 0)
                .isEmpty();
        return Optional.of(new Finding(cut ? Impairment.CUT_OFF : Impairment.SLOW, failing, well));
    }

    /** Stricter than the lack of a fault, so that a broker on the edge does not come and go. */
    boolean showsRecovery() {
        Set<Integer> doingWell = peersThat(answer -> isAsGood(linkToAsker(answer), bestOtherLink(answer)));
        Set<Integer> answered = peersThat(answer -> true);
        boolean linksAreWell =
                check.peers().isEmpty() || (!doingWell.isEmpty() && answered.size() - doingWell.size() < 2);
        int bestDisk = answers.stream().mapToInt(PeerCheckAnswer::disk).max().orElse(0);
        return linksAreWell
                && (!check.withDisks()
                        || answers.stream()
                                .anyMatch(answer ->
                                        answer.broker() == check.asker() && isAsGood(answer.disk(), bestDisk)));
    }

    String describe() {
        return answers.stream()
                .map(answer -> "broker %d had %s%s"
                        .formatted(
                                answer.broker(),
                                answer.links(),
                                check.withDisks() ? " and " + answer.disk() + " from its disk" : ""))
                .collect(Collectors.joining(
                        ", ",
                        "of " + PeerCheck.ROUNDS + " probes of each other broker, the replies in time were: ",
                        ""));
    }

    Set<Integer> silentPeers() {
        Set<Integer> silent = new TreeSet<>(check.peers());
        answers.forEach(answer -> silent.remove(answer.broker()));
        return silent;
    }

    /** If the asker is the controller it resigns, and any broker may be the next. */
    private boolean canBeToldToLead(PeerCheckAnswer answer) {
        if (check.controller() != check.asker()) {
            return answer.broker() == check.controller()
                    || answer.links().getOrDefault(check.controller(), 0) >= FEWEST_IF_GOOD;
        }
        return peersThat(other -> answer.links().getOrDefault(other.broker(), FEWEST_IF_GOOD) < FEWEST_IF_GOOD)
                .isEmpty();
    }

    private boolean failsToReachAsker(PeerCheckAnswer answer) {
        return answer.links().containsKey(check.asker()) && linkToAsker(answer) <= MOST_IF_BAD;
    }

    private int linkToAsker(PeerCheckAnswer answer) {
        return answer.links().getOrDefault(check.asker(), 0);
    }

    private int bestOtherLink(PeerCheckAnswer answer) {
        return answer.links().entrySet().stream()
                .filter(link -> link.getKey() != check.asker())
                .mapToInt(Map.Entry::getValue)
                .max()
                .orElse(0);
    }

    private Set<Integer> peersThat(Predicate<PeerCheckAnswer> test) {
        return answers.stream()
                .filter(answer -> answer.broker() != check.asker() && test.test(answer))
                .map(PeerCheckAnswer::broker)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static boolean isAsGood(int own, int others) {
        return own > 0 && own >= Math.min(FEWEST_IF_GOOD, others);
    }
}
