# Reads rows of PACKAGE VARIANT QUANTITY VALUE, and prints the `figure` for the packages in `only`,
# or for all. A variant's gain is the percentage of instructions that it saves, summed over the tasks.

only == "" || index(" " only " ", " " $1 " ") {
    if (!($1 in seen))
        packages[++count] = $1
    seen[$1]
    value[$1, $2, $3] = $4
}

function saved(package, variant, task) {
    return 100 * (1 - value[package, variant, task] / value[package, "plain", task])
}

function total(variant, suffix,    i, sum) {
    for (i = 1; i <= count; i++)
        sum += saved(packages[i], variant, "near" suffix) + saved(packages[i], variant, "far" suffix)
    return sum
}

function against_hand(package, variant, quantity) {
    return value[package, variant, quantity] / value[package, "by-hand", quantity]
}

function mean_against_hand(variant, quantity,    i, sum) {
    for (i = 1; i <= count; i++)
        sum += against_hand(packages[i], variant, quantity)
    return sum / count
}

function larger(a, b) {
    return a > b ? a : b
}

function worst(variant,    i, most) {
    for (i = 1; i <= count; i++)
        most = larger(most, larger(against_hand(packages[i], variant, "near"),
                                   against_hand(packages[i], variant, "far")))
    return most
}

function table(    variants, i, j) {
    split("by-hand high max next", variants)
    print "| Package | By hand | high | max | high, next release |\n|---|---|---|---|---|"
    for (i = 1; i <= count; i++) {
        printf "| %s |", packages[i]
        for (j = 1; j in variants; j++)
            printf " %.1f / %.1f |", saved(packages[i], variants[j], "near"), saved(packages[i], variants[j], "far")
        print ""
    }
    printf "| Sum | %.1f | %.1f | %.1f | %.1f |\n", total("by-hand"), total("high"), total("max"), total("next")
}

END {
    split(figure, word)
    if (word[1] == "table") table()
    else if (word[1] == "gain") printf "%.2f\n", total(word[2]) / total("by-hand")
    else if (word[1] == "kept") printf "%.3f\n", total(word[2]) / total("high")
    else if (word[1] == "time") printf "%.1f\n", total(word[2], "-time") / (2 * count)
    else if (word[1] == "worst") printf "%.4f\n", worst(word[2])
    else printf "%.2f\n", mean_against_hand(word[2], word[1])
}
