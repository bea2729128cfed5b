package io.rookery.registry.acls;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rookery.protocol.acl.AclEntry;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.PatternType;
import io.rookery.protocol.acl.Permission;
import io.rookery.protocol.acl.ResourcePattern;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.registry.MalformedZnodeException;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeJson;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Where an ACL is in ZooKeeper, and how it is spelt. Literal and prefixed patterns have a tree and notices each. */
final class AclZnodes {
    static final String LITERAL_CHANGES = "/kafka-acl-changes";
    static final String PREFIXED_CHANGES = "/kafka-acl-extended-changes";

    private static final String LITERAL = ZnodePaths.ACLS;
    private static final String EXTENDED = ZnodePaths.EXTENDED_ACLS;
    private static final String PREFIXED = EXTENDED + "/prefixed";
    private static final String NOTICE = "/acl_changes_";

    private AclZnodes() {}

    /** Parents first. */
    static List<String> folders() {
        List<String> folders = new ArrayList<>(List.of(LITERAL, EXTENDED, PREFIXED, LITERAL_CHANGES, PREFIXED_CHANGES));
        for (PatternType kind : PatternType.values()) {
            Stream.of(ResourceType.values()).forEach(type -> folders.add(folder(type, kind)));
        }
        return folders;
    }

    static String folder(ResourceType type, PatternType kind) {
        return (kind == PatternType.LITERAL ? LITERAL : PREFIXED) + "/" + spelling(type);
    }

    static String path(ResourcePattern pattern) {
        return folder(pattern.type(), pattern.kind()) + "/" + pattern.name();
    }

    /** Empty for a folder. */
    static Optional<ResourcePattern> pattern(String path) {
        return Stream.of(PatternType.values())
                .flatMap(kind -> Stream.of(ResourceType.values())
                        .filter(type -> folder(type, kind).equals(ZnodePaths.parent(path)))
                        .map(type -> new ResourcePattern(type, kind, ZnodePaths.name(path))))
                .findFirst();
    }

    static String toJson(Set<AclEntry> entries) {
        ObjectNode json = ZnodeJson.versioned(1);
        ArrayNode acls = json.putArray("acls");
        entries.forEach(entry -> acls.addObject()
                .put("principal", entry.principal())
                .put("permissionType", spelling(entry.permission()))
                .put("operation", spelling(entry.operation()))
                .put("host", entry.host()));
        return ZnodeJson.text(json);
    }

    static Set<AclEntry> parse(Optional<Znode> node) {
        return node.filter(found -> !found.text().isEmpty())
                .map(found -> ZnodeJson.parse(found, AclZnodes::entries))
                .orElse(Set.of());
    }

    static ZnodeOperation notice(ResourcePattern pattern) {
        if (pattern.kind() == PatternType.LITERAL) {
            return ZnodeOperation.createSequential(LITERAL_CHANGES + NOTICE, pattern.type() + ":" + pattern.name());
        }
        ObjectNode json = ZnodeJson.versioned(1)
                .put("resourceType", pattern.type().name())
                .put("name", pattern.name())
                .put("patternType", pattern.kind().name());
        return ZnodeOperation.createSequential(PREFIXED_CHANGES + NOTICE, ZnodeJson.text(json));
    }

    static ResourcePattern readLiteralNotice(Znode notice) {
        String[] parts = notice.text().split(":", 2);
        return find(ResourceType.values(), parts[0])
                .filter(type -> parts.length == 2 && AclStore.canStore(parts[1]))
                .map(type -> ResourcePattern.literal(type, parts[1]))
                .orElseThrow(() -> new MalformedZnodeException(notice.path(), "it names no resource"));
    }

    static ResourcePattern readPrefixedNotice(Znode notice) {
        return ZnodeJson.parse(notice, json -> {
            String name = json.required("name").asText();
            if (!AclStore.canStore(name)) {
                throw new IllegalArgumentException("it names no resource");
            }
            return new ResourcePattern(
                    constant(ResourceType.values(), json.required("resourceType")),
                    constant(PatternType.values(), json.required("patternType")),
                    name);
        });
    }

    private static Set<AclEntry> entries(JsonNode json) {
        if (ZnodeJson.integer(json.required("version")) != 1
                || !json.required("acls").isArray()) {
            throw new IllegalArgumentException("it is not a list of ACLs in version 1");
        }
        Set<AclEntry> entries = new LinkedHashSet<>();
        for (JsonNode acl : json.required("acls")) {
            entries.add(new AclEntry(
                    acl.required("principal").asText(),
                    acl.required("host").asText(),
                    constant(AclOperation.values(), acl.required("operation")),
                    constant(Permission.values(), acl.required("permissionType"))));
        }
        return Collections.unmodifiableSet(entries);
    }

    private static <E extends Enum<E>> E constant(E[] constants, JsonNode word) {
        return find(constants, word.asText()).orElseThrow(() -> new IllegalArgumentException(word + " is unknown"));
    }

    private static <E extends Enum<E>> Optional<E> find(E[] constants, String word) {
        String letters = word.replace("_", "");
        return Stream.of(constants)
                .filter(constant -> constant.name().replace("_", "").equalsIgnoreCase(letters))
                .findFirst();
    }

    /** Such as {@code TransactionalId}. */
    private static String spelling(Enum<?> constant) {
        return Stream.of(constant.name().split("_"))
                .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
                .collect(Collectors.joining());
    }
}
