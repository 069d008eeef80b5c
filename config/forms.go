package config

import (
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// form says what is wrong with a value, or returns "".
type form func(value string) string

func mismatch(value, want string) string { return fmt.Sprintf("%s is not %s", show(value), want) }

func matching(pattern, want string) form {
	re := regexp.MustCompile(pattern)
	return func(value string) string {
		if re.MatchString(value) {
			return ""
		}
		return mismatch(value, want)
	}
}

func oneOf(words ...string) form {
	return func(value string) string {
		if slices.Contains(words, value) {
			return ""
		}
		return fmt.Sprintf("takes %s, not %s", series(words, "or"), show(value))
	}
}

var (
	severity   = oneOf("info", "warning", "critical")
	regionName = matching(`^[a-z]{2,4}(-[a-z]+){1,2}-\d+$`, "a region, such as eu-west-1")
	incidentID = matching(`^[0-9a-f]{16}$`, "an incident's ID as reports and messages show it, such as 4f1c0a7be2d95c31")
	vpcID      = matching(`^vpc-[0-9a-f]+$`, "a VPC ID, such as vpc-0123456789abcdef0")
	bucketName = matching(`^[a-zA-Z0-9][\w.-]*$`, "a bucket name: give the name alone, with no s3:// and no key")
	roleARN    = matching(`^arn:aws[a-z-]*:iam::\d{12}:role/([!-~]+/)?[\w+=,.@-]{1,64}$`, "a role's ARN, such as arn:aws:iam::123456789012:role/enidrift")
	kmsKeyARN  = matching(`^arn:aws[a-z-]*:kms:[a-z0-9-]+:\d{12}:key/\S+$`,
		"a key's ARN, such as arn:aws:kms:eu-west-1:123456789012:key/ID; an alias does not work in an IAM policy")
	lockTable = matching(`^(arn:aws[a-z-]*:dynamodb:[a-z0-9-]+:\d{12}:table/)?[\w.-]{3,255}$`, "a DynamoDB table's name or ARN")

	twelveDigits  = matching(`^\d{12}$`, "an account ID, which has 12 digits")
	rolePath      = matching(`^/?([!-~]+/)?[\w+=,.@-]{1,64}$`, "a role name, such as enidrift or audit/enidrift")
	externalIDs   = regexp.MustCompile(`^[\w+=,.@:/-]{2,}$`)
	variableNames = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

func anything(string) string { return "" }

func accountID(value string) string {
	wrong := twelveDigits(value)
	if _, err := strconv.ParseFloat(value, 64); wrong != "" && err == nil {
		return wrong + "; if a tool such as Helm took it for a number, put it in quotes there"
	}
	return wrong
}

func roleName(value string) string {
	if strings.HasPrefix(value, "arn:") {
		return "takes the role's name, which is the same in every account; an ARN goes in role_arn under accounts"
	}
	return rolePath(value)
}

func externalID(value string) string {
	if len(value) > 1224 || !externalIDs.MatchString(value) {
		return "takes 2 to 1,224 letters, digits and characters of _+=,.@:/-"
	}
	return ""
}

func variableName(value string) string {
	if !variableNames.MatchString(value) {
		return "takes the name of an environment variable, such as PAGER_WEBHOOK_URL: put the URL in that variable"
	}
	return ""
}

func secretVariable(value string) string {
	if !variableNames.MatchString(value) {
		return "takes the name of an environment variable, with no $: put the value itself in that variable"
	}
	return ""
}

func channel(value string) string {
	if isPrivate(value) {
		return "takes a channel's name or ID; a webhook URL goes in SLACK_WEBHOOK_URL"
	}
	return ""
}

func glob(value string) string {
	if !doublestar.ValidatePattern(value) {
		return mismatch(value, `a valid glob: close each [ and {, or put \ before it`)
	}
	return ""
}

func cidr(value string) string {
	if _, err := netip.ParsePrefix(value); err != nil {
		return mismatch(value, "a CIDR, such as 10.20.0.0/16")
	}
	return ""
}

func expiry(value string) string {
	switch meanings := readExpiry(value); {
	case len(meanings) > 1:
		return fmt.Sprintf("%s can mean %s: write one of those", show(value), series(meanings, "or"))
	case len(meanings) == 0 || meanings[0] != value:
		return mismatch(value, "a date in the form YYYY-MM-DD, or a time such as 2030-06-30T18:00:00Z")
	}
	return ""
}

func memoryPlace(value string) string {
	rest, inS3 := strings.CutPrefix(value, "s3://")
	bucket, key, _ := strings.Cut(rest, "/")
	switch {
	case inS3 && (bucketName(bucket) != "" || key == "" || strings.HasSuffix(key, "/")):
		return "takes one object, as in s3://bucket/enidrift/memory.json, not a bucket or a prefix"
	case !inS3 && (strings.Contains(value, "://") || strings.HasPrefix(strings.ToLower(value), "s3:") || strings.HasSuffix(value, "/")):
		return mismatch(value, "s3://bucket/key or a file")
	}
	return ""
}

func webURL(value string) string {
	if u, err := url.Parse(value); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return "takes a URL that starts with http:// or https:// and names a host"
	}
	return ""
}

func listenAddress(value string) string {
	_, port, err := net.SplitHostPort(value)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return mismatch(value, "an address with a port, such as :8080 or 127.0.0.1:8080")
	}
	return ""
}

func shard(value string) string {
	if _, _, ok := parseShard(value); !ok {
		return mismatch(value, "I/N with I from 0 to N-1: the three shards of three are 0/3, 1/3 and 2/3")
	}
	return ""
}

func parseShard(value string) (index, count int, ok bool) {
	i, n, _ := strings.Cut(value, "/")
	index, indexErr := strconv.Atoi(i)
	count, countErr := strconv.Atoi(n)
	if indexErr != nil || countErr != nil || index < 0 || index >= count {
		return 0, 1, false
	}
	return index, count, true
}
