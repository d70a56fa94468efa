"""What is known of words before any text is read."""

# They say nothing of the subject. They are indexed all the same, since in another language or
# in code they may be the subject.
GRAMMAR = """
    a about above after again against all also although am an and another any anybody anyone
    anything anyway are aren't arent as at be because been before being below between both but by
    can can't cannot cant could couldn't couldnt did didn't didnt do does doesn't doesnt doing don't
    dont during each either else etc even ever every everybody everyone everything few for from had
    hadn't has hasn't have haven't havent having he he's her here hers herself him himself his how
    however i i'd i'll i'm i've if im in into is isn't isnt it it's its itself ive just let's may
    maybe me might mine more most much must my myself no nobody nor not nothing now of off on once
    only onto or other our ours out over own please pls plz quite r rather really shall she she's
    should shouldn't so some somebody someone something somewhere still such than that that's thats
    the their theirs them themselves then there there's theres these they they're this those though
    through to too u under until up upon ur us very via was wasn't we we'll we're we've were weren't
    what what's whats when where whether which while who whom whose why will with within without
    won't wont would wouldn't yet you you'd you'll you're you've your youre yours yourself
    here's how's hows when's where's wheres who's whos why's y'all yall
"""

# Greetings, thanks and the like, which ask for nothing.
PLEASANTRIES = """
    afk afternoon agreed ah aha ahh alright amazing anytime appreciate appreciated awesome bbl bot
    brb bro btw buddy bye cheers congrats cool cya damn dear dude eh er evening excellent fine folks
    glad good goodbye goodnight gotcha great greetings guy guys ha haha hahaha heh hehe hello hey
    heya hi hiya hm hmm hmmm howdy huh idk indeed k kk lmao lol love luck mate meh morning nah nice
    night nope np nvm oh ohh ok okay omg ooh oops perfect ppl rofl sorry sup sure sweet thank thanks
    thankyou thanx thx tnx ty ugh uh um welcome well whoa wow wtf xd ya yay yea yeah yep yes yo yup
    bonjour bonsoir ciao danke gracias grazie hallo hola merci obrigado olá salut привет спасибо
"""

# Common in talk about anything, so a match of one of them shows little.
EVERYDAY = """
    able actually advance ago ahead almost alone along already always answer anymore anywhere
    apparently around ask available away back bad basically believe best better big bit bring call
    care case certain chance check close come completely correct couple course currently day
    definitely different difficult easy end enjoy enough exactly example explain fact fair far feel
    figure find finally first fix follow forget friend full fun funny get give go gonna guess happen
    happy hard hate hear help hold hope hour idea instead interesting issue keep kind kinda know
    last late later learn least leave less let life like likely little long look lot make man many
    matter mean mention mind minute moment name need never new next normal obviously often old one
    part people perhaps person place point possible pretty probably problem put question quick read
    ready real reason remember right run same say second see seem sense show similar simple simply
    since small sometimes soon sort start stay stop stuff suggest suggestion suppose take talk
    tell thing think three time today together tomorrow tonight totally trouble true try turn two
    type understand unfortunately use usually wait wanna want way week weekend whatever whole wish
    wonder word work world worry write wrong year yesterday
    longer shorter simpler month monday tuesday wednesday thursday friday saturday sunday
"""

# The forms that a stemmer cannot trace to their word.
IRREGULAR = """
    become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought
    catch:caught child:children,kid,kids choose:chose,chosen come:came draw:drew,drawn
    drive:drove,driven eat:ate,eaten fall:fell,fallen feel:felt find:found fly:flew,flown
    forget:forgot,forgotten freeze:froze,frozen get:got,gotten give:gave,given go:went,gone,goes
    grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held keep:kept know:knew,known
    lose:lost make:made mean:meant meet:met pay:paid run:ran say:said see:saw,seen sell:sold
    send:sent sing:sang,sung sleep:slept speak:spoke,spoken spend:spent take:took,taken
    teach:taught tell:told think:thought throw:threw,thrown understand:understood win:won
    write:wrote,written
"""

# Grammar and pleasantries in scripts without spaces.
UNSPACED = """
    为什么 為什麼 怎么样 怎么 怎麼 怎样 如何 什么 什麼 请问 請問 可以 哪里 哪裡 我们 我們 你们 一下
    大家好 早上好 晚上好 你好 您好 谢谢 謝謝 再见 晚安 哈哈 吗 嗎 呢 吧 啊
    ありがとう ございます おはよう こんにちは こんばんは おやすみ すみません ください どうやって
    ですか ますか です ます 教えて
    안녕하세요 감사합니다 어떻게
    สวัสดี ขอบคุณ อย่างไร ยังไง อะไร ที่ไหน ครับ ค่ะ ไหม
"""

# They show that something is wanted, where there is no question mark.
ASKING = """
    anybody anyone can can't cannot cant could does doesn't explain help how need please should tell
    what what's whats when where which who why won't
"""

# They call for help, even in a greeting.
PLEADING = "anybody anyone somebody someone"

# They ask for what was said before, and are seldom part of it.
RECALLING = """
    agree conclude concluded decide decided discuss discussed earlier mentioned recall said say
    talked told
"""

MONTHS = """
    January February March April May June July August September October November December
"""
