suppressPackageStartupMessages(library(lme4))

export <- commandArgs(trailingOnly = TRUE)[1]
if (is.na(export)) stop("Give the export folder: Rscript mixed-models.R PATH/TO/EXPORT", call. = FALSE)
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
results <- dirname(gsub("~+~", " ", script, fixed = TRUE))

# Reading ----

# Every cell is text, and NA where it is empty. A leading apostrophe only guards a cell from spreadsheets.
read_text <- function(path) {
  table <- read.csv(path, colClasses = "character", na.strings = "", check.names = FALSE, encoding = "UTF-8")
  names(table) <- sub("^\ufeff?'?", "", names(table))
  table[] <- lapply(table, sub, pattern = "^'", replacement = "")
  table
}
read_export <- function(name) read_text(file.path(export, "data", paste0("description-", name, "_data.csv")))
number <- function(text) suppressWarnings(as.numeric(text))
only <- function(values, counts) ifelse(counts, values, NA)
equal <- function(a, b) ifelse(is.na(number(a) - number(b)), a == b, number(a) == number(b))
named <- function(items, name) Find(function(item) item$name == name, items)

cases <- read_export("cases")
participants <- read_export("participants")
analysed <- subset(read_text(file.path(results, "participants.csv")), analysed == "1")$participant
answers <- subset(read_export("answers"), participant %in% analysed & is_catch == "0" & !is.na(answer))
of_case <- function(trials, column) cases[[column]][match(trials$case, cases$case)]

records_advice <- "advice" %in% names(answers)
for (column in setdiff(c("phase", "advice", "advice_answer", "requested", "delegated"), names(answers))) {
  answers[[column]] <- NA_character_
}
answers$phase[is.na(answers$phase)] <- ""
answers$stage[is.na(answers$stage)] <- "1"
answers$block <- of_case(answers, "block")
answers$answer_type <- NA_character_
for (kind in kinds_of_trial) { # a condition comes first, and then each of its phases
  these <- answers$condition == kind$condition & (kind$phase == "" | answers$phase == kind$phase)
  answers$answer_type[these] <- if (kind$analysed) kind$answer else NA
  answers$outcome[these] <- if (is.null(kind$outcome)) NA else of_case(answers[these, ], kind$outcome)
  score <- if (!is.null(kind$advice_score)) named(scores, kind$advice_score)
  if (!records_advice && !is.null(score$cutoff) && kind$advice %in% c("before", "after")) {
    advised <- these & (kind$advice == "before" | answers$stage != "1")
    answers$advice[advised] <- as.integer(number(of_case(answers[advised, ], score$column)) >= score$cutoff)
  }
}
answers <- answers[!is.na(answers$answer_type), ]
is_yes_or_no <- function(trials) !trials$answer_type %in% c("number", "choice")
advice_said <- ifelse(is_yes_or_no(answers), as.integer(number(answers$advice) >= 0.5), answers$advice)
answers$advice_answer <- ifelse(is.na(answers$advice_answer), advice_said, answers$advice_answer)

answers <- answers[order(number(answers$stage)), ]
answers$trial <- paste(answers$participant, answers$phase, answers$case, sep = "\r")
first <- only(match(answers$trial, answers$trial), duplicated(answers$trial))
answers$first_answer <- answers$answer[as.integer(first)]
answers$first_probability <- answers$probability[as.integer(first)]
final <- answers[!duplicated(answers$trial, fromLast = TRUE), ]
answers[c("advice", "advice_answer")] <- final[match(answers$trial, final$trial), c("advice", "advice_answer")]

# Measures: a value for each trial, which is NA where the trial does not count ----

measure <- function(trials, name) {
  if (grepl("^(ask|survey)_", name)) return(number(sub(",", ".", column_of(trials, name))))
  with(trials, {
    discrete <- answer_type != "number"
    stated <- answer_type %in% c("probability", "both")
    agrees <- only(equal(answer, advice_answer), discrete)
    switched <- only(agrees, !equal(first_answer, advice_answer))
    moves <- !is.na(first_probability) & !is.na(probability)
    start <- number(ifelse(moves, first_probability, first_answer))
    moved <- number(ifelse(moves, probability, answer)) - start
    distance <- number(ifelse(moves, advice, advice_answer)) - start
    error <- number(ifelse(is.na(probability), answer, probability)) - number(outcome)
    as.numeric(switch(name,
      correct = only(equal(answer, outcome), discrete),
      says_yes = only(number(answer), is_yes_or_no(trials)),
      answer = only(number(answer), answer_type != "choice"),
      probability = only(number(probability), stated),
      brier = only((number(probability) - number(outcome))^2, stated),
      absolute_error = only(abs(error), stated | !discrete),
      seconds = number(rt_ms) / 1000,
      agrees_with_advice = agrees,
      agrees_with_wrong_advice = only(agrees, !equal(advice_answer, outcome)),
      switched_to_advice = switched,
      over_reliance = only(switched, equal(first_answer, outcome)),
      under_reliance = only(1 - switched, equal(advice_answer, outcome)),
      weight_of_advice = only(pmin(pmax(moved / distance, 0), 1), abs(distance) > 1e-9 & answer_type != "choice"),
      requested = number(requested),
      delegated = number(delegated),
      stop("This script does not know the measure ", name)
    ))
  })
}

# The trials of a hypothesis ----

column_of <- function(trials, column) {
  if (column %in% names(trials)) return(trials[[column]])
  if (column %in% names(cases)) return(of_case(trials, column))
  participants[[column]][match(trials$participant, participants$participant)]
}

matches <- function(trials, level) {
  cells <- column_of(trials, level$column)
  cells[is.na(cells)] <- ""
  Reduce(`|`, lapply(level$values, function(value) {
    if (value %in% cells) return(cells == value)
    word <- tolower(trimws(value))
    as_number <- switch(word, yes = , true = 1, no = , false = 0, number(word))
    tolower(trimws(cells)) == word | (!is.na(as_number) & number(cells) %in% as_number)
  }))
}

# The same trials, with the answers of a score or of the advice in place of the people's.
answered_by <- function(trials, judge) {
  score <- named(scores, judge)
  yes_or_no <- is_yes_or_no(trials)
  given <- if (is.null(score)) trials$advice else of_case(trials, score$column)
  trials$answer <- if (is.null(score)) {
    trials$advice_answer
  } else if (is.null(score$cutoff)) {
    only(given, !yes_or_no)
  } else {
    only(as.integer(number(given) >= score$cutoff), yes_or_no)
  }
  scale <- na.omit(number(if (is.null(score)) given[yes_or_no] else cases[[score$column]]))
  trials$probability <- only(given, yes_or_no & all(scale >= 0 & scale <= 1) & !all(scale %in% 0:1))
  trials[c("rt_ms", "first_answer", "first_probability", "requested", "delegated")] <- NA
  trials[!is.na(trials$answer), ]
}

with_judges <- function(trials, judges) {
  arms <- intersect(judges, trials$condition)
  if (length(arms) && !"people" %in% judges) trials <- trials[trials$condition %in% arms, ]
  do.call(rbind, lapply(judges, function(judge) {
    copy <- if (judge %in% arms) {
      trials[trials$condition == judge, ]
    } else if (judge == "people") {
      trials
    } else {
      answered_by(trials, judge)
    }
    cbind(copy, judge = judge)
  }))
}

# +1/2 for the first level and -1/2 for the second, so that a coefficient is the first less the second.
coded <- function(trials, levels) ifelse(matches(trials, levels[[1]]), 0.5, only(-0.5, matches(trials, levels[[2]])))

select_trials <- function(hypothesis) {
  levels <- c(hypothesis$compare, hypothesis$by, hypothesis$where)
  columns <- vapply(levels, `[[`, "", "column")
  contrasted <- vapply(c(hypothesis$compare, hypothesis$by), `[[`, "", "column")
  trials <- if ("stage" %in% columns) answers else final
  for (level in hypothesis$where) {
    if (level$column != "judge") trials <- trials[matches(trials, level), ]
  }
  if (!is.null(hypothesis$last)) {
    owner <- if ("phase" %in% contrasted) paste(trials$participant, trials$phase) else trials$participant
    from_the_end <- ave(-number(trials$position), owner, FUN = function(place) match(place, sort(unique(place))))
    trials <- trials[from_the_end <= hypothesis$last, ]
  }
  if ("judge" %in% columns) trials <- with_judges(trials, unlist(lapply(levels[columns == "judge"], `[[`, "values")))
  trials$value <- measure(trials, hypothesis$measure)
  trials <- trials[!is.na(trials$value), ]
  for (column in intersect(c("judge", "stage"), contrasted)) { # keep the trials that both sides have
    versions <- ave(as.integer(factor(trials[[column]])), trials$trial, FUN = function(each) length(unique(each)))
    trials <- trials[versions == max(versions), ]
  }
  trials$contrast <- coded(trials, hypothesis$compare)
  trials$by_contrast <- if (length(hypothesis$by)) coded(trials, hypothesis$by) else 0
  trials[!is.na(trials$contrast) & !is.na(trials$by_contrast), ]
}

# Fitting ----

refit <- function(hypothesis) {
  trials <- select_trials(hypothesis)
  fixed <- if (length(hypothesis$by)) "contrast * by_contrast" else "contrast"
  random <- c("(1 | participant)", if (length(unique(trials$case)) > 1) "(1 | case)")
  formula <- reformulate(c(fixed, random), "value")
  logistic <- all(trials$value %in% 0:1)
  coefficient <- tryCatch(
    {
      model <- if (logistic) glmer(formula, trials, binomial) else lmer(formula, trials, REML = FALSE)
      tail(coef(summary(model)), 1)
    },
    error = function(problem) {
      message(hypothesis$name, ": ", conditionMessage(problem))
      c(NA, NA)
    }
  )
  data.frame(
    hypothesis = hypothesis$name,
    trials = nrow(trials),
    family = if (logistic) "logistic" else "linear",
    estimate = coefficient[1],
    se = coefficient[2]
  )
}

write.csv(do.call(rbind, lapply(hypotheses, refit)), row.names = FALSE)
