package io.rookery.protocol.acl;

import java.util.Comparator;

/** The resources that an ACL is about. Patterns sort by type, then kind, then name. */
public record ResourcePattern(ResourceType type, PatternType kind, String name) implements Comparable<ResourcePattern> {
    /** As a literal name, it stands for every name. */
    public static final String WILDCARD = "*";

    private static final Comparator<ResourcePattern> ORDER = Comparator.comparing(ResourcePattern::type)
            .thenComparing(ResourcePattern::kind)
            .thenComparing(ResourcePattern::name);

    public static ResourcePattern literal(ResourceType type, String name) {
        return new ResourcePattern(type, PatternType.LITERAL, name);
    }

    public static ResourcePattern prefixed(ResourceType type, String prefix) {
        return new ResourcePattern(type, PatternType.PREFIXED, prefix);
    }

    public boolean isWildcard() {
        return kind == PatternType.LITERAL && name.equals(WILDCARD);
    }

    public boolean covers(String resourceName) {
        return kind == PatternType.PREFIXED ? resourceName.startsWith(name) : isWildcard() || name.equals(resourceName);
    }

    @Override
    public int compareTo(ResourcePattern other) {
        return ORDER.compare(this, other);
    }
}
