package io.rookery.registry.acls;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.AclEntry;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.PatternType;
import io.rookery.protocol.acl.Permission;
import io.rookery.protocol.acl.ResourcePattern;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.MalformedZnodeException;
import io.rookery.registry.NameLimit;
import io.rookery.registry.NoticeWatch;
import io.rookery.registry.Registry;
import io.rookery.registry.WriteOutcome;
import io.rookery.registry.ZnodeCache;
import io.rookery.registry.ZnodeOperation;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The stored ACLs: one znode for each pattern that has any. */
public final class AclStore implements ZnodeCache.Source<ResourcePattern, Set<AclEntry>> {
    /** The folders whose notices must be purged. */
    public static final List<String> NOTICE_FOLDERS = List.of(AclZnodes.LITERAL_CHANGES, AclZnodes.PREFIXED_CHANGES);

    private static final Logger LOG = LoggerFactory.getLogger(AclStore.class);
    private static final Pattern ZNODE_NAME =
            Pattern.compile("(?!\\.\\.?$)[\\x20-\\x7e\\xa0-\\ud7ff\\uf900-\\uffef&&[^/]]+");
    private static final Set<AclEntry> NOBODY =
            Set.of(new AclEntry(AclEntry.ANY_PRINCIPAL, AclEntry.ANY_HOST, AclOperation.ALL, Permission.DENY));

    private final Registry registry;

    public AclStore(Registry registry) {
        this.registry = registry;
    }

    /** Whether ZooKeeper allows a node of this name. */
    public static boolean canStore(String name) {
        return ZNODE_NAME.matcher(name).matches();
    }

    /** What announces a change of this node; empty if it holds no ACLs. */
    public static Optional<ZnodeOperation> noticeFor(String path) {
        return AclZnodes.pattern(path).map(AclZnodes::notice);
    }

    /** Also creates the folders. */
    @Override
    public CompletionStage<?> watch(NoticeWatch.Listener<ResourcePattern> listener) {
        return BatchWriter.unfenced(registry)
                .createMissing(AclZnodes.folders(), "")
                .thenCompose(created -> Stages.all(List.of(
                        new NoticeWatch<>(registry, AclZnodes.LITERAL_CHANGES, AclZnodes::readLiteralNotice, listener)
                                .start(),
                        new NoticeWatch<>(registry, AclZnodes.PREFIXED_CHANGES, AclZnodes::readPrefixedNotice, listener)
                                .start())));
    }

    @Override
    public CompletionStage<List<ResourcePattern>> keys() {
        List<CompletionStage<Stream<ResourcePattern>>> folders = new ArrayList<>();
        for (ResourceType type : ResourceType.values()) {
            for (PatternType kind : PatternType.values()) {
                folders.add(registry.children(AclZnodes.folder(type, kind))
                        .thenApply(names -> names.stream().map(name -> new ResourcePattern(type, kind, name))));
            }
        }
        return Stages.all(folders)
                .thenApply(all -> all.stream().flatMap(patterns -> patterns).toList());
    }

    /** A node that cannot be understood may have held a denial, so it counts as one. */
    @Override
    public CompletionStage<Optional<Set<AclEntry>>> read(ResourcePattern pattern) {
        return registry.read(AclZnodes.path(pattern)).thenApply(node -> {
            try {
                return Optional.of(AclZnodes.parse(node)).filter(entries -> !entries.isEmpty());
            } catch (MalformedZnodeException unreadable) {
                LOG.error("{} Until then, only super users can use what it covers.", unreadable.getMessage());
                return Optional.of(NOBODY);
            }
        });
    }

    /**
     * Stores what the change makes of the pattern's entries, and announces it. If another writer comes between, the
     * change is applied again to what that one left.
     */
    public CompletionStage<Void> update(ResourcePattern pattern, Consumer<Set<AclEntry>> change) {
        String path = AclZnodes.path(pattern);
        return registry.read(path).thenCompose(node -> {
            Set<AclEntry> before = AclZnodes.parse(node);
            Set<AclEntry> after = new LinkedHashSet<>(before);
            change.accept(after);
            if (after.equals(before)) {
                return completedFuture(null);
            }
            if (node.isEmpty() && !NameLimit.allows(pattern.name())) {
                throw NameLimit.refusal(pattern.name(), ErrorCode.INVALID_REQUEST);
            }
            List<ZnodeOperation> operations = List.of(
                    after.isEmpty()
                            ? ZnodeOperation.delete(path, node.orElseThrow().version())
                            : ZnodeOperation.put(path, AclZnodes.toJson(after), node),
                    AclZnodes.notice(pattern));
            if (ZnodeOperation.sizeInBytes(operations) > Registry.MAX_WRITE_BYTES) {
                throw new ApiException(
                        ErrorCode.INVALID_REQUEST,
                        "%d ACLs on %s do not fit in one znode. Delete some, or let a wildcard replace them."
                                .formatted(after.size(), Quoting.quote(pattern.name())));
            }
            return registry.write(operations).thenCompose(outcome -> {
                if (lostRace(outcome, node.isPresent())) {
                    return update(pattern, change);
                }
                outcome.orThrow(path);
                return completedFuture(null);
            });
        });
    }

    private static boolean lostRace(WriteOutcome outcome, boolean existed) {
        return outcome.refusedIndex() == 0
                && outcome.status() != WriteOutcome.Status.NOT_EMPTY
                && (existed || outcome.status() == WriteOutcome.Status.NODE_EXISTS);
    }
}
