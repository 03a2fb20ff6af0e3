package io.parquetfileset.storage;

import io.parquetfileset.schema.FileSetException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Who a store is told that we are. No {@code toString} here shows a secret. */
public sealed interface Credentials {
    /** The texts that must not appear in any message. */
    default List<String> secrets() {
        return List.of();
    }

    /** The keys are those of {@link Source#KEYS}. Unset options are empty. */
    record S3(
            Source source,
            String accessKey,
            String secretKey,
            String sessionToken,
            String roleArn,
            String externalId,
            S3Options options)
            implements Credentials {
        public enum Source {
            KEYS,
            INSTANCE,
            WEB_IDENTITY,
            CONTAINER
        }

        @Override
        public List<String> secrets() {
            return List.of(
                    secretKey,
                    sessionToken,
                    externalId,
                    options.proxy() == null ? "" : options.proxy().password());
        }

        @Override
        public String toString() {
            return "S3 credentials";
        }
    }

    record AzureKey(String account, String key) implements Credentials {
        @Override
        public List<String> secrets() {
            return List.of(key);
        }

        @Override
        public String toString() {
            return "the key of account [" + account + "]";
        }
    }

    record AzureSas(String account, String token) implements Credentials {
        /** From {@code https://account.blob.core.windows.net/container?sv=...}. */
        public static AzureSas ofUri(String uri) {
            Matcher parts =
                    Pattern.compile("https?://([a-z0-9]+)\\.[^?]*\\?(.*sig=.+)").matcher(uri.strip());
            if (!parts.matches()) {
                throw new FileSetException(
                        "SAS URI is not of the form https://account.blob.core.windows.net/container?sv=...&sig=...");
            }
            return new AzureSas(parts.group(1), parts.group(2));
        }

        @Override
        public List<String> secrets() {
            String signature = token.replaceFirst("^(.*&)?sig=([^&]*).*", "$2");
            return List.of(
                    token,
                    signature,
                    signature.replace("%2B", "+").replace("%2F", "/").replace("%3D", "="));
        }

        @Override
        public String toString() {
            return "a SAS for account [" + account + "]";
        }
    }

    /** An identity of Microsoft Entra, which gets tokens for any of Azure's storage hosts. */
    sealed interface AzureIdentity extends Credentials {}

    /** {@code clientId} is empty for the machine's system-assigned identity. */
    record AzureManaged(String endpoint, String clientId) implements AzureIdentity {
        @Override
        public String toString() {
            return "the managed identity";
        }
    }

    record AzureWorkload(String authority, String tenant, String clientId, String tokenFile) implements AzureIdentity {
        @Override
        public String toString() {
            return "the workload identity [" + clientId + "]";
        }
    }

    record AzureClient(String tokenEndpoint, String clientId, String secret) implements AzureIdentity {
        @Override
        public List<String> secrets() {
            return List.of(secret);
        }

        @Override
        public String toString() {
            return "the secret of client [" + clientId + "]";
        }
    }

    /** {@code servicePrincipal} is empty where Hadoop's configuration names it. */
    record Kerberos(KerberosLogin login, String servicePrincipal) implements Credentials {
        @Override
        public String toString() {
            return "Kerberos credentials";
        }
    }
}
