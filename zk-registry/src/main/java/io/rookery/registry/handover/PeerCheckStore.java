package io.rookery.registry.handover;

import io.rookery.registry.Registry;
import io.rookery.registry.ZnodePaths;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** The open peer checks and their answers. Each is an ephemeral node, which its writer deletes. */
public final class PeerCheckStore {
    private final NodeFolder checks;
    private final NodeFolder answers;

    public PeerCheckStore(Registry registry) {
        checks = new NodeFolder(registry, ZnodePaths.PEER_CHECKS);
        answers = new NodeFolder(registry, ZnodePaths.PEER_CHECK_ANSWERS);
    }

    public CompletionStage<Void> open(PeerCheck check) {
        return checks.putEphemeral(check.name(), check.toJson());
    }

    public CompletionStage<Void> close(PeerCheck check) {
        return checks.delete(check.name());
    }

    /** The watch is for the next that opens or closes. */
    public CompletionStage<List<PeerCheck>> readOpen(Runnable watch) {
        return checks.names(watch).thenCompose(names -> checks.read(names, null, PeerCheck::of));
    }

    public CompletionStage<Void> answer(PeerCheck check, PeerCheckAnswer answer) {
        return answers.putEphemeral(answerName(check, answer.broker()), answer.toJson());
    }

    public CompletionStage<Void> withdrawAnswer(PeerCheck check, int broker) {
        return answers.delete(answerName(check, broker));
    }

    /** Those that are there so far. */
    public CompletionStage<List<PeerCheckAnswer>> readAnswers(PeerCheck check) {
        return answers.read(
                check.participants().stream()
                        .map(broker -> answerName(check, broker))
                        .toList(),
                null,
                PeerCheckAnswer::of);
    }

    private static String answerName(PeerCheck check, int broker) {
        return check.name() + "-" + broker;
    }
}
