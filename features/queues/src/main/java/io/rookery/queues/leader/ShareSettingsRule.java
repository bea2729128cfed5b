package io.rookery.queues.leader;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.config.GroupRule;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.queues.settings.QueueSettings;
import io.rookery.queues.settings.ShareSettings;
import io.rookery.settings.Setting;
import java.util.concurrent.CompletionStage;

/** Refuses a bad filter. And since brokers write dead letters without ACLs, whoever directs them must be allowed to. */
public final class ShareSettingsRule implements GroupRule {
    @Override
    public CompletionStage<?> check(Change change) {
        if (changes(change, QueueSettings.FILTER)) {
            SharePolicy.filterOf(change.after());
        }
        if (changes(change, ShareSettings.DEAD_LETTER_TOPIC) || changes(change, ShareSettings.DEAD_LETTER_COPY)) {
            change.after()
                    .get(ShareSettings.DEAD_LETTER_TOPIC)
                    .ifPresent(topic -> change.caller().require(AclOperation.WRITE, ResourceType.TOPIC, topic));
        }
        return completedFuture(null);
    }

    private static boolean changes(Change change, Setting<?> setting) {
        return !change.before().get(setting).equals(change.after().get(setting));
    }
}
